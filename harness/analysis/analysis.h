/* A result, sorted into benchmarks and ranked. A benchmark is the cases that
 * do the same work in the same run, and so differ only in their contender. */
#ifndef GCBENCH_ANALYSIS_ANALYSIS_H
#define GCBENCH_ANALYSIS_ANALYSIS_H

#include "harness/analysis/answer.h"
#include "harness/analysis/criteria.h"

struct case_view {
    const struct bench_case *data;
    struct benchmark_view *benchmark;
    struct summary score; /* Empty unless the case is ok. */

    /* The Score that tables show: that mean or, in a race, the figure of which
     * its ratio is a quotient. */
    double figure;

    /* By the judged metric, as in struct standing. */
    struct ratio relative;
    bool interleaved, tied;

    /* Throughput over that of the same case with one thread, if there is one.
     */
    struct ratio scaling;
};

struct benchmark_view {
    char *name; /* The workload and all that was chosen: "classic live=8M". */
    char *variant;  /* What sets it apart within its workload; may be "". */
    json_t *varied; /* The same, as an object of settings. */
    struct case_view **cases;       /* In plan order. */
    const struct bench_case **data; /* Of those cases. */
    size_t case_count;
    size_t rival_count; /* Cases that are not references. */
    struct answer answer;
    const struct case_view *best; /* NULL if no case is ranked. */
    size_t ranked_count, tied_count;
};

struct analysis {
    const struct result *result;
    double confidence; /* To work out intervals at; see analysis_confidence. */
    struct criterion judged;
    const struct metric *score;
    const struct metric *time; /* What exports give as the time of a case. */
    const struct metric *cost; /* What is ranked; lower is better. */
    struct case_view *cases;   /* Parallel to the result's. */
    struct benchmark_view *benchmarks;
    size_t benchmark_count;
    bool several_workloads, raced;
};

/* `result` must outlive the analysis, and stay as it is. */
void analysis_init(struct analysis *analysis, const struct result *result);
void analysis_release(struct analysis *analysis);

/* The result's own, or higher if it stopped on reaching a precision. */
double analysis_confidence(const struct result *result);

/* Whether summary_is_precise holds for every case that has not failed. */
bool analysis_is_precise(const struct result *result, double precision);

/* As in struct benchmark_view; the caller frees it. */
char *analysis_benchmark_name(const struct bench_case *bench);

/* Adds "key=value" to a name. */
void analysis_append_setting(char **text, const char *key, json_t *value);

/* Ranked cases by time; then the reference; then those without a score. The
 * caller frees the list. */
struct case_view **
benchmark_by_standing(const struct benchmark_view *benchmark);

/* Each fork of a case that is ok, in the terms of its `figure`: in a race, by
 * the judged clock, and scaled to an average round. The caller frees them. */
double *case_view_dots(const struct analysis *analysis,
                       const struct case_view *view);

/* A measured iteration of any case that is ok, to name the phases; or NULL. */
const struct iteration *
benchmark_first_iteration(const struct benchmark_view *benchmark);

/* By any metric. The caller frees `ranking.standings`. */
struct answer benchmark_answer(const struct benchmark_view *benchmark,
                               const struct metric *metric);

#endif
