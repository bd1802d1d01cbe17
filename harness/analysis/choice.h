/* Which contender of a benchmark to recommend. */
#ifndef GCBENCH_ANALYSIS_CHOICE_H
#define GCBENCH_ANALYSIS_CHOICE_H

#include "harness/analysis/analysis.h"

struct choice {
    size_t chosen;  /* Positions in the benchmark. */
    size_t against; /* The one in use today, if that is ranked; or else the next
                       best. */
    bool is_against_today;

    /* What chose between leaders that the judged metric left tied; or NULL. */
    const struct metric *tiebreak;
};

/* It needs two ranked cases. Among tied leaders, a server's CPU time decides,
 * then memory, and then what is in use. */
struct choice choice_of(const struct benchmark_view *benchmark);

#endif
