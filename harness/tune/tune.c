#include "harness/tune/tune.h"

#include "harness/process/interrupt.h"
#include "harness/tune/decide.h"
#include "harness/tune/explore.h"

void tune_run(struct tuner *tuner)
{
    struct result *result = tuner->session->result;
    tuner->session->time_limit_ns = tuner->max_time_ns;
    result->tuning = shape_new(&tuning_shape);
    result->tuning->budget_bytes = tuner->budget_bytes;
    result->tuning->max_pause_ns = tuner->max_pause_ns;
    tune_explore(tuner);
    result->tuning->budget_bytes = tuner->budget_bytes;
    tune_decide(tuner);
    result->complete = !interrupt_signal();
}
