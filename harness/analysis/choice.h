/* Which contender of a benchmark to recommend, if the evidence allows any. */
#ifndef GCBENCH_ANALYSIS_CHOICE_H
#define GCBENCH_ANALYSIS_CHOICE_H

#include "harness/analysis/analysis.h"

enum grounds {
    GROUNDS_NONE,    /* `chosen` is only the likely best. */
    GROUNDS_AHEAD,   /* It is shown to be better than `against`. */
    GROUNDS_CLOSE,   /* No other can be notably better. */
    GROUNDS_TIEBREAK /* That, and it is shown to need less of something else. */
};

struct choice {
    enum grounds grounds;
    size_t chosen;  /* Positions in the benchmark. */
    size_t against; /* The usual one, if that is another; or the next best. */
    const struct metric *tiebreak;
};

/* It needs two ranked cases. Among leaders that are shown to be close to the
 * best, a server's CPU time decides if time is judged, then memory, and then
 * what is in use. */
struct choice choice_of(const struct benchmark_view *benchmark);

static inline bool case_is_in_use(const struct bench_case *bench)
{
    return bench->command && bench->in_use == MAYBE_YES;
}

#endif
