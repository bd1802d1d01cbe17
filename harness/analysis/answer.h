/* Which case of a benchmark is fastest. A race asks this after every round, and
 * a report asks it again of the saved samples, so both give one answer. */
#ifndef GCBENCH_ANALYSIS_ANSWER_H
#define GCBENCH_ANALYSIS_ANSWER_H

#include "harness/analysis/pairing.h"
#include "harness/stats/ranking.h"

/* That every case of a race runs: for its interval, and to guard its turns. */
enum { RACE_LEAST_ROUNDS = 5 };

enum answer_verdict { ANSWER_UNDECIDED, ANSWER_FASTEST, ANSWER_EQUIVALENT };
extern const char *const answer_names[];

struct answer {
    enum answer_verdict verdict;
    struct pairing_rules rules; /* By which it was reached. */

    /* The leaders are those that are `tied`: not shown to be slower than any
     * other. */
    struct ranking ranking;

    /* The most that the leaders can differ, as a share. NaN unless there are
     * several; infinity if it is not bounded. */
    double within;
};

/* Of `rules`, the metric and the confidence are read. The caller frees
 * `ranking.standings`. */
struct answer answer_of(const struct bench_case *const *cases, size_t count,
                        struct pairing_rules rules);

/* Of any two of its cases, by their positions. */
struct ratio answer_ratio(const struct answer *answer,
                          const struct bench_case *const *cases, size_t top,
                          size_t bottom);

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
