/* Runs in which two cases took turns. Each turn starts with cold caches, which
 * can distort their ratio, so whole rounds are held against them. */
#ifndef GCBENCH_ANALYSIS_TURNS_H
#define GCBENCH_ANALYSIS_TURNS_H

#include "harness/analysis/figures.h"
#include "harness/stats/race.h"

/* What turns may do to a ratio, where no check has measured that. */
#define TURNS_BIAS 0.02

/* A check's turns are this many times shorter, so cold caches bend its ratio
 * this many times as far. */
enum { TURNS_CHECK_DIVISOR = 4 };

/* The latest that `owner` has with `rival`, even if set aside, but no check;
 * or NULL. */
struct interleaving *interleaving_latest(const struct bench_case *owner,
                                         const struct bench_case *rival);

/* The runs in shorter turns that follow one of `owner`'s interleavings, or
 * NULL. */
struct interleaving *interleaving_check_of(const struct bench_case *owner,
                                           struct interleaving *checked);

/* Turns give a ratio of time or of CPU time, and of nothing else. */
bool turns_can_judge(const struct metric *metric);

/* ln(owner / rival). */
double turns_log_of_run(const struct interleaved_run *run,
                        const struct metric *metric);

/* That for each run, with outliers pulled in. There are none if it is NULL or
 * set aside. */
struct logs turns_logs(const struct interleaving *interleaving,
                       const struct metric *metric);

/* Of `first` over `second`, whichever holds the runs. Its bias is what their
 * check shows. It has no rounds if no runs count. */
struct gap turns_gap(const struct bench_case *first,
                     const struct bench_case *second,
                     const struct metric *metric);

/* Why `owner`'s latest interleaving with `rival` cannot be trusted, or NULL.
 */
const char *turns_fault(const struct bench_case *owner,
                        const struct bench_case *rival);

#endif
