/* Which case of a benchmark is fastest. A race asks this after every round, and
 * a report asks it again of the saved samples, so both give one answer. */
#ifndef GCBENCH_ANALYSIS_ANSWER_H
#define GCBENCH_ANALYSIS_ANSWER_H

#include "harness/analysis/pairing.h"
#include "harness/stats/ranking.h"

/* That open a race. With fewer, a pair's own variance is of no use. */
enum { SCREEN_ROUNDS = 3 };

/* Leaders shown to lie within this of the best are equivalent. */
#define EQUIVALENCE_MARGIN 0.05

/* Within this they are close, which is enough to choose by something else. */
#define CLOSE_MARGIN 0.08

/* A latency within this factor of the reference's is the machine's own noise.
 */
#define FLOOR_FACTOR 2.0

enum answer_verdict {
    ANSWER_UNDECIDED,
    ANSWER_FASTEST,
    ANSWER_AT_FLOOR,
    ANSWER_EQUIVALENT
};
extern const char *const answer_names[];

struct answer {
    enum answer_verdict verdict;
    struct pairing_rules rules; /* By which it was reached. */

    /* The leaders are those that are `tied`: not shown to be slower than the
     * best. */
    struct ranking ranking;

    /* The most that a leader can differ from the best, as a share. NaN unless
     * there are several; infinity if it is not bounded. */
    double within;

    /* Positions, each the number of cases if there is none. The usual case is
     * the malloc in use today or, for a workload, the system's. The headline
     * quotes that one, unless it is the best, and otherwise the next best. */
    size_t best, next, usual, quoted;
};

/* Of `rules`, the metric and the confidence are read. The caller frees
 * `ranking.standings`. */
struct answer answer_of(const struct bench_case *const *cases, size_t count,
                        struct pairing_rules rules);

/* A typical fork's latency that is no more than this tells nothing of its
 * allocator. NaN for any other metric, and unless a reference ran. */
double answer_floor_ns(const struct bench_case *const *cases, size_t count,
                       const struct metric *metric);

/* Makes all that are at that floor leaders, whatever their ratios. Returns
 * whether there are several, and no other leader. */
bool answer_tie_at_floor(struct ranking *ranking,
                         const struct bench_case *const *cases, size_t count,
                         const struct metric *metric, double floor_ns);

/* Fills in all that follows from its ranking. */
void answer_conclude(struct answer *answer,
                     const struct bench_case *const *cases, size_t count);

/* Of any two of its cases, by their positions. */
struct ratio answer_ratio(const struct answer *answer,
                          const struct bench_case *const *cases, size_t top,
                          size_t bottom);

/* `top`'s cost over `bottom`'s, where they ran as a pair. */
struct ratio answer_of_pair(const struct bench_case *top,
                            const struct bench_case *bottom,
                            const struct metric *cost, double confidence);

/* By Student's intervals, which hold if the rounds were not chosen by `metric`.
 */
struct ranking ranking_of_cases(const struct bench_case *const *cases,
                                size_t count, const struct metric *metric,
                                double confidence);

static inline bool answer_judges_own_time(const struct answer *answer)
{
    return answer->rules.metric == metric_named("own_ns");
}

#endif
