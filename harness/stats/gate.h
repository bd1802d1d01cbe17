/* The sequential test over a suite: which benchmark to run next, and when each
 * is decided. It runs nothing itself, so simulations use it as it is. */
#ifndef GCBENCH_STATS_GATE_H
#define GCBENCH_STATS_GATE_H

#include "harness/stats/sequential.h"

struct gate_rules {
    size_t benchmarks, metrics;
    double threshold;
    double alpha; /* Of any false alarm in the suite, and of each false pass. */
    int64_t min_pairs, max_pairs;
    bool fail_fast;
    bool may_take_turns; /* The first metric is time, and may be interleaved. */
};

struct gate_test {
    enum verdict verdict;                /* Inconclusive until it is decided. */
    int64_t whole_pairs, pairs_in_turns; /* That it has seen, in that order. */
    struct sequential bets;
};

struct gate_benchmark {
    double
        suspicion; /* The most wealth of its open tests; below 0 once closed. */
    double prior;  /* Breaks ties: the caller may set it before the start. */
    int64_t pairs; /* Of both kinds. */

    /* Interleaved pairs, which only its time test sees. While there are any,
     * that test sees no whole pair. */
    int64_t pairs_in_turns, in_turns_since_whole;
};

struct gate {
    struct gate_rules rules;
    double log_limit;
    struct gate_benchmark *benchmarks;
    struct gate_test *tests; /* By benchmark, then by metric. */
    bool regressed;
};

#define GATE_DONE SIZE_MAX

void gate_init(struct gate *gate, const struct gate_rules *rules);
void gate_release(struct gate *gate);

/* The open benchmark most likely to be a regression, unless another has fallen
 * far behind it; or GATE_DONE. */
size_t gate_next(const struct gate *gate);

/* One more pair of whole forks: ln(candidate / baseline) for each metric. */
void gate_observe(struct gate *gate, size_t benchmark, const double *logs);

/* Whether its next pair would best be interleaved: time is undecided, and
 * the whole pairs that guard against a bent ratio are not overdue. */
bool gate_wants_turns(const struct gate *gate, size_t benchmark);

void gate_observe_turns(struct gate *gate, size_t benchmark, double time_log);

/* Its tests start again, for the caller to give them its whole pairs alone. */
void gate_restart(struct gate *gate, size_t benchmark);

/* Closes a benchmark that cannot run, giving all its tests one verdict. */
void gate_close(struct gate *gate, size_t benchmark, enum verdict verdict);

/* The worst of all its tests. */
enum verdict gate_verdict(const struct gate *gate);

#endif
