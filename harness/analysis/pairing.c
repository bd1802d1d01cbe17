#include "harness/analysis/pairing.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/stats/race.h"

/* The part of the error rate that goes to interleaved runs, if there may be
 * any. They are far steadier than whole forks, and so need less of it. */
#define INTERLEAVED_SHARE 0.2

/* Odds at which whole forks bear a gap out, or contradict interleaved runs. */
#define TELLING_ODDS 20.0

enum { LEAST_INTERLEAVED_RUNS = 3, LEAST_CONFIRMING_ROUNDS = 5 };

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
        if (text_equal(holder->interleavings[i].rival, rival->allocator.label))
            return &holder->interleavings[i];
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
    struct ratio ratio = race_interval(logs, interleaving->run_count, enough);
    free(logs);
    return ratio;
}

/* Either case may hold the runs. */
static struct ratio sliced_ratio(const struct bench_case *first,
                                 const struct bench_case *second, double enough)
{
    const struct interleaving *own = interleaving_latest(first, second);
    if (own)
        return interleaved_ratio(own, enough);
    return ratio_inverse(
        interleaved_ratio(interleaving_latest(second, first), enough));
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
static void weigh_slices(struct pairing *pairing, struct ratio sliced,
                         const double *logs, size_t count)
{
    struct ratio whole = pairing->ratio;
    bool is_tighter = sliced.high / sliced.low < whole.high / whole.low;
    if (!is_tighter)
        return;
    if (ratio_differs(whole)) {
        bool agrees = pairing->slower ? sliced.low > 1 : sliced.high < 1;
        if (!agrees)
            return;
    } else if (is_beyond_bend(sliced)) {
        bool borne_out =
            count >= LEAST_CONFIRMING_ROUNDS &&
            race_odds_of_gap(logs, count, log(sliced.value)) >= TELLING_ODDS;
        if (borne_out) {
            *pairing = pairing_at(sliced);
        } else if (pairing_widest_gap(sliced) > EQUIVALENCE_MARGIN) {
            pairing->awaits_whole_forks = true;
            return;
        }
    }
    pairing->ratio = sliced;
    pairing->interleaved = true;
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
    /* A wrong answer needs the fastest to lose to one of the others. */
    double enough = fmax(rivals - 1, 1) / (1 - rules->confidence);
    bool may_interleave = rules->schedule == SCHEDULE_INTERLEAVED_RACE;
    double whole_share = may_interleave ? 1 - INTERLEAVED_SHARE : 1;
    size_t count;
    double *logs = whole_logs(first, second, rules->metric, &count);
    struct pairing pairing =
        pairing_at(race_interval(logs, count, enough / whole_share));
    if (may_interleave)
        weigh_slices(&pairing,
                     sliced_ratio(first, second, enough / INTERLEAVED_SHARE),
                     logs, count);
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
