/* What a result says, as blocks of a document. One file for each view. */
#ifndef GCBENCH_REPORT_VIEWS_VIEWS_H
#define GCBENCH_REPORT_VIEWS_VIEWS_H

#include "harness/report/views/phrases.h"

/* A finding, for a result that has no winner or verdict to name. */
void view_gist(struct document *document, const struct report *report);

/* How many benchmarks each allocator won. False if none had two to rank. */
bool view_tally(struct document *document, const struct report *report);

/* What was run, and what the score means. */
void view_heading(struct document *document, const struct report *report);

/* The headline of one benchmark, or of a suite: who is best, whether to change
 * to it, and how. */
void view_recommendation(struct document *document,
                         const struct report *report);

/* The verdicts that the headline has not given, and what to choose by next. */
void view_answer(struct document *document, const struct report *report);

/* Clauses: who leads, and how surely; and that, with how far the next is
 * behind. They need two ranked cases. The caller frees them. */
char *view_leaders(const struct report *report, const struct answer *answer,
                   const struct bench_case *const *cases, size_t count);
char *view_verdict(const struct report *report,
                   const struct benchmark_view *benchmark);

/* Positions, the ranked ones first and the best of them foremost. The caller
 * frees them. */
size_t *view_order(const struct ranking *ranking,
                   const struct bench_case *const *cases, size_t count);

/* The command that would settle what is undecided, if that is soon done. */
void view_next_step(struct document *document, const struct report *report);

/* For a race: which time was judged, and what was interleaved. */
void view_basis(struct document *document, const struct report *report);

/* The table of scores. */
void view_scores(struct document *document, const struct report *report);
void view_requests(struct document *document, const struct report *report);
void view_servers(struct document *document, const struct report *report);
void view_failures(struct document *document, const struct report *report);

/* A table for each topic of metrics, and for each benchmark's phases. */
void view_metrics(struct document *document, const struct report *report);
void view_phases(struct document *document, const struct report *report);

/* Allocators by workloads, if there are several of both; and the headline of
 * such a suite. */
void view_suite_finding(struct document *document, const struct report *report);
void view_scorecard(struct document *document, const struct report *report);

/* Several files, side by side. */
void view_boards(struct document *document, const struct report *report);
void view_sources(struct document *document, const struct report *report);

/* The verdicts of compare and gate. */
void view_compare(struct document *document, const struct report *report);
void view_gate(struct document *document, const struct report *report);

void view_calibration(struct document *document, const struct report *report);
void view_noise_gist(struct document *document, const struct report *report);
void view_tune(struct document *document, const struct report *report);
void view_curve(struct document *document, const struct report *report);
struct curves;
void view_curve_answer(struct document *document, const struct report *report,
                       const struct curves *curves);
void view_memory(struct document *document, const struct report *report);
void view_checks(struct document *document, const struct report *report);
void view_soak(struct document *document, const struct report *report);
/* A short report leaves out those that cannot change its answer. */
void view_warnings(struct document *document, const struct report *report);

/* The libraries and the machine. */
void view_setting(struct document *document, const struct report *report);

/* The command that repeats the run, or each file's. */
void view_commands(struct document *document, const struct result *result);

/* A machine or build record as one line. The caller frees it. */
char *view_machine_line(json_t *machine);

/* Words to follow "it", for a ratio of the judged cost. */
struct brief view_gain(const struct report *report, struct ratio cost);

/* How to adopt it: in the program that was measured, or in another. */
void view_steps(struct document *document,
                const struct recommendation *recommendation, bool is_program);

void view_curve_advice(struct document *document, const struct report *report);

#endif
