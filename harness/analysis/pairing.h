/* What the evidence says of two cases of one benchmark: their whole forks, and
 * any runs in which they were interleaved. */
#ifndef GCBENCH_ANALYSIS_PAIRING_H
#define GCBENCH_ANALYSIS_PAIRING_H

#include "harness/analysis/figures.h"

/* Leaders shown to lie within this of each other are equivalent. */
#define EQUIVALENCE_MARGIN 0.05

/* Slices can bend a ratio by this much unnoticed. */
#define BEND_ALLOWANCE 0.02

struct pairing_rules {
    enum schedule_kind schedule;
    const struct metric *metric; /* Lower is better. */
    double confidence;           /* That all the benchmark's claims hold. */
    size_t rivals;               /* Cases that could be the fastest. */
    size_t interleaved_cases;    /* Of those, how many have taken turns. */
};

struct pairing {
    struct ratio ratio;  /* The first case's time over the second's. */
    bool interleaved;    /* That ratio comes from interleaved runs. */
    bool slower, faster; /* The first is shown to be. */

    /* Interleaved runs show a gap, which whole forks have yet to bear out. */
    bool awaits_whole_forks;
    bool awaits_check; /* Runs in shorter slices may stand in for some of them.
                        */
};

struct pairing pairing_of(const struct bench_case *first,
                          const struct bench_case *second,
                          const struct pairing_rules *rules);

/* The same, of the second case against the first. */
struct pairing pairing_inverse(struct pairing pairing);

/* The most that either can take longer than the other, as a share; infinity
 * if that is not bounded. */
double pairing_widest_gap(struct ratio ratio);

/* Own time if every fork of these cases has it, and otherwise `wall`. A
 * program's own score stays as it is. */
const struct metric *pairing_time_metric(const struct bench_case *const *cases,
                                         size_t count,
                                         const struct metric *wall);

/* The latest that `holder` has with `rival`, even if set aside, but no check;
 * or NULL. */
struct interleaving *interleaving_latest(const struct bench_case *holder,
                                         const struct bench_case *rival);

/* The runs in shorter slices that follow one of `holder`'s interleavings, or
 * NULL. */
struct interleaving *interleaving_check_of(const struct bench_case *holder,
                                           struct interleaving *checked);

/* ln(holder / rival) for each run; the caller frees them. */
double *interleaving_logs(const struct interleaving *interleaving);

/* Why the slices of `holder`'s latest interleaving with `rival` cannot be
 * trusted, or NULL. A side may take `most_slowdown` times as long in them. */
const char *interleaving_bend(const struct bench_case *holder,
                              const struct bench_case *rival,
                              double most_slowdown);

#endif
