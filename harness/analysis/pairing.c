#include "harness/analysis/pairing.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/stats/race.h"

/* The part of the error rate that goes to interleaved runs, if there may be
 * any. */
#define INTERLEAVED_SHARE 0.5

/* A gap that cold caches make is two to four times as wide in a check's slices.
 */
#define MOST_CHECK_GROWTH 1.5

/* Odds at which whole forks bear a gap out, or contradict interleaved runs. */
#define TELLING_ODDS 20.0
#define TOLERABLE_ODDS 0.25

enum {
    LEAST_INTERLEAVED_RUNS = 3,
    LEAST_CONFIRMING_ROUNDS = 5,
    MOST_CHECK_RUNS = 7
};

double pairing_widest_gap(struct ratio ratio)
{
    if (isnan(ratio.low) || isnan(ratio.high))
        return INFINITY;
    return fmax(ratio.high, 1 / ratio.low) - 1;
}

const struct metric *pairing_time_metric(const struct bench_case *const *cases,
                                         size_t count,
                                         const struct metric *wall)
{
    if (wall && wall->topic == TOPIC_OWN)
        return wall;
    const struct metric *own = metric_named("own_ns");
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0;
             cases[i]->status == STATUS_OK && j < cases[i]->fork_count; j++)
            if (isnan(metric_value(own, &cases[i]->forks[j])))
                return wall;
    return own;
}

struct interleaving *interleaving_latest(const struct bench_case *holder,
                                         const struct bench_case *rival)
{
    for (size_t i = holder->interleaving_count; i-- > 0;)
        if (!holder->interleavings[i].is_check &&
            text_equal(holder->interleavings[i].rival, rival->allocator.label))
            return &holder->interleavings[i];
    return NULL;
}

struct interleaving *interleaving_check_of(const struct bench_case *holder,
                                           struct interleaving *checked)
{
    for (struct interleaving *at = checked + 1;
         at < holder->interleavings + holder->interleaving_count; at++)
        if (text_equal(at->rival, checked->rival))
            return at->is_check ? at : NULL;
    return NULL;
}

double *interleaving_logs(const struct interleaving *interleaving)
{
    double *logs = memory_new(interleaving->run_count, sizeof *logs);
    for (size_t i = 0; i < interleaving->run_count; i++) {
        const struct interleaved_run *run = &interleaving->runs[i];
        logs[i] = log((double)run->cpu_ns / (double)run->rival_cpu_ns);
    }
    return logs;
}

static double *whole_logs(const struct bench_case *first,
                          const struct bench_case *second,
                          const struct metric *metric, size_t *count)
{
    struct samples top = case_samples(first, metric);
    struct samples bottom = case_samples(second, metric);
    double *logs = samples_paired_logs(top, bottom, count);
    samples_release(&top);
    samples_release(&bottom);
    return logs;
}

static struct ratio interleaved_ratio(const struct interleaving *interleaving,
                                      double enough)
{
    if (!interleaving || interleaving->set_aside ||
        interleaving->run_count < LEAST_INTERLEAVED_RUNS)
        return (struct ratio){NAN, NAN, NAN, 0};
    double *logs = interleaving_logs(interleaving);
    struct ratio ratio =
        race_close_interval(logs, interleaving->run_count, enough);
    free(logs);
    return ratio;
}

static bool is_beyond_bend(struct ratio ratio)
{
    return ratio.low > 1 + BEND_ALLOWANCE ||
           1 / ratio.high > 1 + BEND_ALLOWANCE;
}

static struct pairing pairing_at(struct ratio ratio)
{
    return (struct pairing){
        .ratio = ratio, .slower = ratio.low > 1, .faster = 1 > ratio.high};
}

/* Interleaved runs replace the ratio of whole forks where they are tighter. A
 * gap that only they see may be their own doing, so it names no winner. */
enum check { CHECK_UNFINISHED, CHECK_PASSED, CHECK_FAILED };

static enum check judge_check(const struct interleaving *check, double gap)
{
    if (!check || check->run_count < LEAST_INTERLEAVED_RUNS)
        return CHECK_UNFINISHED;
    double *logs = interleaving_logs(check);
    double growth = summary_of(logs, check->run_count, 0.95).median / gap;
    free(logs);
    if (growth < MOST_CHECK_GROWTH)
        return CHECK_PASSED;
    return check->run_count < MOST_CHECK_RUNS ? CHECK_UNFINISHED : CHECK_FAILED;
}

/* A gap that only slices show may be their own doing. It counts if shorter
 * slices do not widen it, and whole forks do not speak against it; or if they
 * bear it out beyond doubt. */
static void weigh_gap(struct pairing *pairing, struct ratio sliced,
                      const struct interleaving *check, const double *logs,
                      size_t count)
{
    double gap = log(sliced.value);
    double odds = count >= LEAST_CONFIRMING_ROUNDS
                      ? race_odds_of_gap(logs, count, gap)
                      : 0;
    enum check outcome = judge_check(check, gap);
    if (odds >= TELLING_ODDS * TELLING_ODDS ||
        (odds >= TOLERABLE_ODDS && outcome == CHECK_PASSED)) {
        *pairing = pairing_at(sliced);
    } else if (pairing_widest_gap(sliced) > EQUIVALENCE_MARGIN) {
        pairing->awaits_check = outcome == CHECK_UNFINISHED;
        pairing->awaits_whole_forks = true;
        return;
    }
    pairing->ratio = sliced;
    pairing->interleaved = true;
}

/* Interleaved runs replace the ratio of whole forks where they are tighter. */
static void weigh_slices(struct pairing *pairing, struct ratio sliced,
                         const struct interleaving *check, const double *logs,
                         size_t count)
{
    struct ratio whole = pairing->ratio;
    bool is_tighter = sliced.high / sliced.low < whole.high / whole.low;
    bool agrees = pairing->slower ? sliced.low > 1 : sliced.high < 1;
    if (!is_tighter || (ratio_differs(whole) && !agrees))
        return;
    if (!ratio_differs(whole) && is_beyond_bend(sliced)) {
        weigh_gap(pairing, sliced, check, logs, count);
        return;
    }
    pairing->ratio = sliced;
    pairing->interleaved = true;
}

struct pairing pairing_inverse(struct pairing pairing)
{
    struct pairing inverse = pairing;
    inverse.ratio = ratio_inverse(pairing.ratio);
    inverse.slower = pairing.faster;
    inverse.faster = pairing.slower;
    return inverse;
}

struct pairing pairing_of(const struct bench_case *first,
                          const struct bench_case *second,
                          const struct pairing_rules *rules)
{
    double rivals = (double)rules->rivals;
    if (rules->schedule == SCHEDULE_FIXED) {
        double confidence =
            summary_corrected(rules->confidence, rivals * (rivals - 1) / 2);
        return pairing_at(
            ratio_of_cases(first, second, rules->metric, confidence));
    }
    if (interleaving_latest(second, first) &&
        !interleaving_latest(first, second))
        return pairing_inverse(pairing_of(second, first, rules));

    /* A wrong answer needs the fastest to lose to one of the others. */
    double alpha = 1 - rules->confidence;
    bool may_interleave = rules->schedule == SCHEDULE_INTERLEAVED_RACE;
    double whole_alpha =
        may_interleave ? alpha * (1 - INTERLEAVED_SHARE) : alpha;
    size_t count;
    double *logs = whole_logs(first, second, rules->metric, &count);
    struct pairing pairing = pairing_at(
        race_interval(logs, count, fmax(rivals - 1, 1) / whole_alpha));

    struct interleaving *runs = interleaving_latest(first, second);
    if (may_interleave && runs) {
        /* For any true gap, only one end of the interval can give a wrong
         * verdict. */
        double enough = fmax((double)rules->interleaved_cases - 1, 1) /
                        (2 * alpha * INTERLEAVED_SHARE);
        weigh_slices(&pairing, interleaved_ratio(runs, enough),
                     interleaving_check_of(first, runs), logs, count);
    }
    free(logs);
    return pairing;
}

/* One side's time in slices, over that of its whole fork just before. */
static struct ratio slowdown_of(const struct bench_case *side,
                                const struct interleaving *interleaving,
                                bool is_holder)
{
    struct samples sliced = {0};
    for (size_t i = 0; i < interleaving->run_count; i++) {
        const struct interleaved_run *run = &interleaving->runs[i];
        bool follows_a_fork = i == 0 || run->round != run[-1].round;
        if (follows_a_fork)
            samples_add(&sliced, run->round,
                        (double)(is_holder ? run->cpu_ns : run->rival_cpu_ns));
    }
    struct samples whole = case_samples(side, metric_named("cpu_ns"));
    size_t count;
    double *logs = samples_paired_logs(sliced, whole, &count);
    struct ratio slowdown = race_interval(logs, count, TELLING_ODDS);
    free(logs);
    samples_release(&sliced);
    samples_release(&whole);
    return slowdown;
}

static bool contradicts_whole_forks(const struct bench_case *holder,
                                    const struct bench_case *rival,
                                    struct ratio sliced)
{
    size_t count;
    double *logs = whole_logs(holder, rival, metric_named("cpu_ns"), &count);
    struct ratio whole = race_interval(logs, count, TELLING_ODDS);
    double odds = race_odds_of_gap(logs, count, log(sliced.value));
    free(logs);
    /* Where whole forks are the tighter, chance alone would put it outside. */
    bool is_tighter = sliced.high / sliced.low < whole.high / whole.low;
    bool lies_outside = sliced.value < whole.low || sliced.value > whole.high;
    bool lies_apart = sliced.high < whole.low || sliced.low > whole.high;
    bool invents_a_gap = is_beyond_bend(sliced) &&
                         count >= LEAST_CONFIRMING_ROUNDS &&
                         odds <= 1 / TELLING_ODDS;
    return lies_apart || (is_tighter && lies_outside) || invents_a_gap;
}

const char *interleaving_bend(const struct bench_case *holder,
                              const struct bench_case *rival,
                              double most_slowdown)
{
    const struct interleaving *interleaving =
        interleaving_latest(holder, rival);
    if (slowdown_of(holder, interleaving, true).low > most_slowdown ||
        slowdown_of(rival, interleaving, false).low > most_slowdown)
        return "a side ran much slower in slices";
    if (contradicts_whole_forks(holder, rival,
                                interleaved_ratio(interleaving, TELLING_ODDS)))
        return "the ratio in slices was not that of whole forks";
    return NULL;
}
