/* A kind of result says how it is shown, and which exit status it calls for.
 * Each is one file in kinds/, and one line of the list there. */
#ifndef GCBENCH_REPORT_KIND_H
#define GCBENCH_REPORT_KIND_H

#include "harness/base/exit_status.h"
#include "harness/model/result.h"

struct document;
struct gallery;
struct report;

/* A part of the HTML page. It is left out if `fill` adds no chart. */
struct chart_section {
    const char *id, *heading, *about;
    void (*fill)(struct gallery *gallery, const struct report *report);
};

struct result_kind {
    const char *command; /* That saves it. */

    /* Optional: whether a result of that command holds what `view` shows. One
     * that does not is tried on the next kind. */
    bool (*holds_findings)(const struct result *result);

    /* Its forks simply ran in rounds. They can then be charted as they are,
     * and their intervals worked out again at another confidence. */
    bool ran_plain_rounds;
    bool shows_scores;  /* It gets the usual tables without --details. */
    bool has_no_forks;  /* So there are no such tables to give. */
    bool has_scorecard; /* If it covers several workloads. */

    /* Each is optional. `gist` is the HTML page's opening sentence, where
     * `view` has none. */
    void (*view)(struct document *document, const struct report *report);
    void (*gist)(struct document *document, const struct report *report);
    struct chart_section charts;

    /* Optional: adds what it works out from the samples to the result file. */
    void (*add_derived)(json_t *json, const struct report *report);

    enum exit_status (*exit_status)(const struct result *result);
};

/* Every case is unsupported. */
bool kind_ran_nothing(const struct result *result);

/* EXIT_USAGE if it ran nothing, EXIT_FAILED if a case is at fault,
 * EXIT_INCONCLUSIVE if time ran out first, and otherwise `otherwise`. */
enum exit_status kind_status_of_cases(const struct result *result,
                                      enum exit_status otherwise);

/* For a kind that judges nothing. */
enum exit_status kind_plain_status(const struct result *result);

/* For a kind that ends in a verdict. */
bool kind_has_verdict(const struct result *result);
enum exit_status kind_status_of_verdict(const struct result *result);

#endif
