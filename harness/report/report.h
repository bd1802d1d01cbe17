/* A result on its way into a format, and what every format needs of it. */
#ifndef GCBENCH_REPORT_REPORT_H
#define GCBENCH_REPORT_REPORT_H

#include <stdio.h>

#include "harness/analysis/analysis.h"
#include "harness/report/kind.h"

enum time_unit {
    TIME_UNIT_AUTO,
    TIME_UNIT_NS,
    TIME_UNIT_US,
    TIME_UNIT_MS,
    TIME_UNIT_S
};

/* Names of the units from TIME_UNIT_NS on. */
extern const char *const time_unit_names[];

struct report_style {
    enum time_unit time_unit;
    bool details; /* Every table and warning. */
    bool colour;
};

/* Multiplying a score by `factor` puts it in the unit called `name`. */
struct score_unit {
    double factor;
    struct brief name;
};

struct report {
    const struct result *result;
    const struct result_kind *kind;
    const struct analysis *analysis;
    struct report_style style;
    bool may_be_short;      /* Its format allows that. */
    struct score_unit unit; /* For people to read scores in. */
};

struct format {
    const char *name;
    const char *extension; /* Chooses it for --output; may be NULL. */

    /* The caller checks `out` for errors. */
    void (*write)(FILE *out, const struct report *report);

    bool
        may_be_short; /* It is read at a glance, so it gets the short report. */
};

/* Empty unless the case is ok. */
struct summary report_summary(const struct report *report,
                              const struct case_view *view,
                              const struct metric *metric);

/* Some benchmark has two cases to rank. */
bool report_offers_choice(const struct report *report);

/* Scores are given briefly, unless details are on. */
bool report_is_short(const struct report *report);

/* The judged metric, with time as that of a pass. */
const struct metric *report_table_metric(const struct report *report);

bool report_has_server(const struct report *report);
bool report_has_scorecard(const struct report *report);

double report_unit_ns(enum time_unit unit);

/* A unit that does not change with the scores, for files that tools read. */
enum time_unit report_export_unit(const struct report *report);

/* `fallback` is used unless the user chose; AUTO suits the scores at hand. */
struct score_unit report_score_unit(const struct report *report,
                                    enum time_unit fallback);

/* One for each case, as "classic/preset=boehm/bdwgc": the same from run to run,
 * and unique within a result. The caller frees them. */
struct words report_case_names(const struct report *report);

/* How often `name` has now been used. `uses` is an object that starts empty. */
json_int_t report_count_use(json_t *uses, const char *name);

/* Writes `json` and a newline, and releases it. */
void report_dump_json(FILE *out, json_t *json, size_t flags);

/* The name under which an export gives a metric. A score whose name is one of
 * that format's own, or was given to something before it, gets a prefix. */
struct brief report_export_name(const struct metric *metric, const char *name,
                                json_t *taken);

#endif
