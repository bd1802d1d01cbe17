#include "harness/gate/calibration.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "harness/analysis/analysis.h"

enum { LEAST_PAIRS = 3 };

/* Whole rounds, each followed by a run in turns wherever the gate could use
 * one. */
static bool choose_pair(struct question *question, struct round *next)
{
    const struct pairs *pairs = question->context;
    if (next->count < 2 * pairs->rules.benchmarks)
        return false;
    for (size_t i = 0;
         question->rounds >= LEAST_PAIRS && i < pairs->rules.benchmarks; i++) {
        const struct interleaving *runs = pairs_turns(pairs, i);
        bool has_had_one = runs && runs->run_count > 0 &&
                           runs->runs[runs->run_count - 1].round ==
                               case_last_round(pairs_baseline(pairs, i));
        if (!has_had_one && pairs_can_interleave(pairs, i)) {
            pairs_choose(next, ROUND_IN_TURNS, i);
            break;
        }
    }
    return true;
}

/* Also adds the benchmark's noise to the result. */
static struct pair_log read_pairs(const struct pairs *pairs, size_t benchmark)
{
    const struct bench_case *sides = pairs_baseline(pairs, benchmark);
    size_t metrics = pairs->rules.metrics,
           count = case_failed(sides) || case_failed(sides + 1)
                       ? 0
                       : LESSER(sides[0].fork_count, sides[1].fork_count);
    struct logs turns =
        turns_logs(pairs_turns(pairs, benchmark), pairs->criteria->items->cost);
    struct pair_log log = {
        memory_new(count * metrics, sizeof(double)), count,
        .in_turns = {turns.items, turns.count < LEAST_PAIRS ? 0 : turns.count}};
    for (size_t i = 0; i < count; i++) {
        pairs_whole_logs(pairs, benchmark, i, log.logs + i * metrics);
        log.elapsed_ns += (double)(sides[0].forks[i].elapsed_ns +
                                   sides[1].forks[i].elapsed_ns);
    }
    struct result *result = pairs->session->result;
    for (size_t i = 0; i < metrics; i++)
        *APPEND(result->noise, result->noise_count) = (struct noise_level){
            analysis_benchmark_name(sides),
            text_copy(pairs->criteria->items[i].name),
            count > 1 ? gsl_stats_sd(log.logs + i, metrics, count) : NAN,
            (int64_t)count};
    return log;
}

void calibration_run(struct session *session,
                     const struct gate_request *request, int64_t rounds)
{
    struct result *result = session->result;
    struct pairs pairs = pairs_start(session, request);
    result->threshold = pairs.rules.threshold;
    pairs.question.most_rounds = rounds;
    pairs.question.least_rounds = LEAST_PAIRS;
    pairs.question.choose = choose_pair;
    pairs.question.context = &pairs;
    result->complete = rounds_run(session, &pairs.question) != ROUNDS_CUT_SHORT;
    struct pair_log *observed =
        memory_new(pairs.rules.benchmarks, sizeof *observed);
    for (size_t i = 0; i < pairs.rules.benchmarks; i++) {
        observed[i] = read_pairs(&pairs, i);
        result->complete &= observed[i].pairs > 0;
    }
    double thresholds[] = {0.01, 0.02, 0.05, 0.1, 0.2, pairs.rules.threshold};
    gsl_sort(thresholds, 1, COUNT_OF(thresholds));
    for (size_t i = 0; result->complete && i < COUNT_OF(thresholds); i++) {
        pairs.rules.threshold = thresholds[i];
        if (i == 0 || thresholds[i] != thresholds[i - 1])
            *APPEND(result->estimates, result->estimate_count) =
                calibrate_estimate(
                    observed, &pairs.rules,
                    GREATER(request->max_time_ns, GATE_USUAL_LIMIT_NS),
                    session->settings->seed);
    }
    for (size_t i = 0; i < pairs.rules.benchmarks; i++) {
        free(observed[i].logs);
        free(observed[i].in_turns.logs);
    }
    free(observed);
}
