/* What a result says, as blocks of a document. One file for each view. */
#ifndef GCBENCH_REPORT_VIEWS_VIEWS_H
#define GCBENCH_REPORT_VIEWS_VIEWS_H

#include "harness/report/document.h"
#include "harness/report/report.h"

/* The whole report: the outcome, the setting and the scorecard. */
void view_result(struct document *document, const struct report *report);

/* Chooses among the views below, by the command that was run. */
void view_outcome(struct document *document, const struct report *report);

/* Whether its forks were simply run in rounds, with nothing to judge. */
bool view_is_plain_run(const struct result *result);

/* A finding, for a result that has no winner or verdict to name. */
void view_gist(struct document *document, const struct report *report);

/* What was run, and what the score means. */
void view_heading(struct document *document, const struct report *report);

/* The table of scores, and who won. */
void view_scores(struct document *document, const struct report *report);
void view_failures(struct document *document, const struct report *report);

/* A table for each topic of metrics, and for each benchmark's phases. */
void view_metrics(struct document *document, const struct report *report);
void view_phases(struct document *document, const struct report *report);

/* Allocators by workloads, if there are several of both. */
void view_scorecard(struct document *document, const struct report *report);

/* Several files, side by side. */
void view_sources(struct document *document, const struct report *report);

/* The verdicts of compare and gate. */
void view_comparisons(struct document *document, const struct report *report);

void view_calibration(struct document *document, const struct report *report);
void view_tune(struct document *document, const struct report *report);
void view_soak(struct document *document, const struct report *report);
void view_warnings(struct document *document, const struct result *result);

/* The libraries and the machine. */
void view_setting(struct document *document, const struct report *report);

/* The command that repeats the run, or each file's. */
void view_commands(struct document *document, const struct result *result);

/* The columns that name a case, and their cells. */
void view_case_keys(struct table *table);
void view_case_cells(struct table *table, const struct report *report,
                     const struct case_view *view);

/* What sets a benchmark apart in this result; "" if it is the only one. The
 * caller frees it. */
char *view_benchmark_title(const struct report *report,
                           const struct benchmark_view *benchmark);

/* "1.23 (1.10-1.38)"; without the interval if there is none; or "". */
struct brief view_ratio(struct ratio ratio);

/* What a comparison's ratio is of. */
const char *view_ratio_title(const struct result *result);

/* "1.23 ± 0.05 ms" */
struct brief view_score(const struct report *report,
                        const struct case_view *view);

struct brief view_noise(const struct noise_level *noise);

/* "99.9%" */
struct brief view_percent(double share);

/* A machine or build record as one line. The caller frees it. */
char *view_machine_line(json_t *machine);

#endif
