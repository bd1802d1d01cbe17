#include "harness/run/schedule.h"

#include <math.h>

#include "harness/analysis/analysis.h"

static size_t count_alive(const struct result *result)
{
    size_t alive = 0;
    for (size_t i = 0; i < result->case_count; i++)
        alive += !case_failed(&result->cases[i]);
    return alive;
}

static void record_stop(struct result *result, enum stop_reason reason,
                        double precision, int64_t rounds)
{
    const struct metric *score = analysis_score_metric(result);
    struct stopping *stopping = result->stopping = shape_new(&stopping_shape);
    *stopping =
        (struct stopping){reason, precision > 0 ? precision : NAN, NAN, rounds};
    for (size_t i = 0; i < result->case_count; i++) {
        struct summary summary = summary_of_case(&result->cases[i], score,
                                                 analysis_confidence(result));
        if (!case_failed(&result->cases[i]))
            stopping->reached =
                fmax(stopping->reached, summary.error / summary.mean);
    }
}

void schedule_run(struct session *session, const struct schedule *schedule)
{
    struct result *result = session->result;
    session->time_limit_ns = schedule->max_time_ns;
    for (int64_t done = 0; count_alive(result) > 0; done++) {
        int64_t elapsed_ns = session_elapsed_ns(session);
        bool enough = done >= schedule->rounds;
        if (enough && schedule->precision == 0)
            break;
        if (enough && analysis_is_precise(result, schedule->precision)) {
            record_stop(result, STOP_PRECISION, schedule->precision, done);
            break;
        }
        if (schedule->max_time_ns && done > 0 &&
            elapsed_ns + elapsed_ns / done > schedule->max_time_ns) {
            record_stop(result, STOP_MAX_TIME, schedule->precision, done);
            break;
        }
        if (schedule->precision == 0)
            session->forks_planned =
                session->forks_run +
                (schedule->rounds - done) * (int64_t)count_alive(result);
        if (session_run_round(session, NULL, result->case_count, done,
                              schedule->fail_fast))
            continue;
        if (done == 0 || !session_is_out_of_time(session))
            return;
        record_stop(result, STOP_MAX_TIME, schedule->precision, done);
        break;
    }
    result->complete = true;
}
