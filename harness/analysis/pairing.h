/* What the samples say of two cases of one benchmark.
 *
 * Their ratio comes from the runs in which they took turns, if all of these
 * hold, and otherwise from their whole rounds:
 *
 *   1. The turns give the narrower interval.
 *   2. If whole rounds show a winner, the turns show the same one.
 *   3. If only the turns show a winner, their gap is confirmed (turns.h), or is
 * too small to matter. An unconfirmed gap names no winner. */
#ifndef GCBENCH_ANALYSIS_PAIRING_H
#define GCBENCH_ANALYSIS_PAIRING_H

#include "harness/analysis/turns.h"

/* Leaders shown to lie within this of each other are equivalent. */
#define EQUIVALENCE_MARGIN 0.05

struct pairing_rules {
    const struct metric *metric; /* Lower is better. */
    double confidence;           /* That all the benchmark's claims hold. */
    size_t rivals;               /* Cases that could be the fastest. */
    size_t interleaved_cases;    /* Of those, how many have taken turns. */
};

struct pairing {
    struct ratio ratio;    /* The first case's cost over the second's. */
    bool interleaved;      /* That ratio comes from turns. */
    bool slower, faster;   /* The first is shown to be. */
    enum gap_standing gap; /* What rule 3 is waiting for, if anything. */
};

struct pairing pairing_of(const struct bench_case *first,
                          const struct bench_case *second,
                          const struct pairing_rules *rules);

/* Half the width of the logarithm's interval that describes their noise. It
 * comes from the same runs as their ratio, and is Student's, a little widened
 * for stopping early. */
double pairing_log_error(const struct bench_case *first,
                         const struct bench_case *second,
                         const struct pairing_rules *rules);

/* The same pairing, of the second case against the first. */
struct pairing pairing_inverse(struct pairing pairing);

/* The most that either can take longer than the other, as a share; infinity if
 * that is not bounded. */
double pairing_widest_gap(struct ratio ratio);

#endif
