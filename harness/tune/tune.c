#include "harness/tune/tune.h"

#include "harness/process/interrupt.h"
#include "harness/tune/decide.h"
#include "harness/tune/explore.h"

void tune_run(struct tuner *tuner)
{
    struct result *result = tuner->session->result;
    tuner->session->time_limit_ns = tuner->max_time_ns;
    tuner->timeout_ns = tuner->session->settings->timeout_ns;
    result->tuning = shape_new(&tuning_shape);
    result->tuning->budget_bytes = tuner->budget_bytes;
    result->tuning->max_pause_ns = tuner->max_pause_ns;
    tune_explore(tuner);
    result->tuning->budget_bytes = tuner->budget_bytes;
    tune_decide(tuner);
    bool has_answer = result->recommendation || result->tuning->smallest_spec;
    result->complete = !interrupt_signal() &&
                       (has_answer || !session_is_out_of_time(tuner->session));
}
