/* Runs in which two cases took turns. Each turn starts with cold caches, which
 * can distort their ratio, so whole rounds are held against them. */
#ifndef GCBENCH_ANALYSIS_TURNS_H
#define GCBENCH_ANALYSIS_TURNS_H

#include "harness/analysis/figures.h"

/* Turns can distort a ratio by this much unnoticed. */
#define TURNS_BIAS 0.02

/* The latest that `holder` has with `rival`, even if set aside, but no check;
 * or NULL. */
struct interleaving *interleaving_latest(const struct bench_case *holder,
                                         const struct bench_case *rival);

/* The runs in shorter slices that follow one of `holder`'s interleavings, or
 * NULL. */
struct interleaving *interleaving_check_of(const struct bench_case *holder,
                                           struct interleaving *checked);

/* Turns give a ratio of time or of CPU time, and of nothing else. */
bool turns_can_judge(const struct metric *metric);

/* ln(holder / rival). */
double turns_log_of_run(const struct interleaved_run *run,
                        const struct metric *metric);

/* That for each run, with outliers pulled in. There are none if it is NULL or
 * set aside. */
struct logs turns_logs(const struct interleaving *interleaving,
                       const struct metric *metric);

/* Their sequential interval; NaN if they are too few. */
struct ratio turns_ratio(const struct interleaving *interleaving,
                         const struct metric *metric, double enough);

static inline bool turns_show_gap(struct ratio ratio)
{
    return ratio.low > 1 + TURNS_BIAS || 1 / ratio.high > 1 + TURNS_BIAS;
}

enum gap_standing { GAP_CONFIRMED, GAP_NEEDS_CHECK, GAP_NEEDS_WHOLE_ROUNDS };

/* A gap is confirmed if shorter slices do not widen it and `whole` does not
 * speak against it, or if `whole` leaves no doubt of it. */
enum gap_standing turns_weigh_gap(double log_gap, struct logs check,
                                  struct logs whole);

/* Why `holder`'s latest interleaving with `rival` cannot be trusted, or NULL. A
 * side may take `most_slowdown` times as long in it. */
const char *turns_fault(const struct bench_case *holder,
                        const struct bench_case *rival, double most_slowdown);

#endif
