/* How views and charts write figures and name cases. */
#ifndef GCBENCH_REPORT_VIEWS_PHRASES_H
#define GCBENCH_REPORT_VIEWS_PHRASES_H

#include "harness/report/document.h"
#include "harness/report/report.h"

/* The columns that name a case, and their cells. */
void view_case_keys(struct table *table, const struct report *report);
void view_case_cells(struct table *table, const struct report *report,
                     const struct case_view *view);

/* What sets a benchmark apart in this result; "" if it is the only one. The
 * caller frees it. */
char *view_benchmark_title(const struct report *report,
                           const struct benchmark_view *benchmark);

/* "1.23 (1.10-1.38)"; without the interval if there is none; or "". */
struct brief view_ratio(struct ratio ratio);

/* The same with no interval. */
struct brief view_rough_ratio(struct ratio ratio);

/* "takes 1.23 times as long", or the like for another metric. */
struct brief view_loss(const struct report *report, struct brief ratio);

/* "1.23 ± 0.05 ms" */
struct brief view_score(const struct report *report,
                        const struct case_view *view);

struct brief view_noise(const struct noise_level *noise);

/* "fastest", or "best" where a program's own score ranks. */
const char *view_best_word(const struct report *report);

/* "99.9%" */
struct brief view_percent(double share);

/* What the ratios of compare and gate are of. */
#define COMPARE_RATIO_TITLE "New/old"
/* Whether the interval is narrow enough to be of use. */
bool view_is_bounded(struct ratio ratio);
/* As view_ratio, but it says so if it is not. */
struct brief view_bounded_ratio(struct ratio ratio);

/* "time", "CPU time", or a score's name. */
const char *view_judged_name(const struct report *report);

/* Peak RSS: the mean, or the range if forks differ widely. */
struct brief view_peak(const struct report *report,
                       const struct case_view *view);

/* A line of assignments, to stand before one command; none if it is empty. */
void view_variables(struct document *document, json_t *environment);

/* "Allocator" or "Command". */
const char *view_contender_title(const struct report *report);

#define GATE_RATIO_TITLE "Candidate/baseline"

#endif
