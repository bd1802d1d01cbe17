/* Which views make up a report, and in what order. */
#ifndef GCBENCH_REPORT_OUTLINE_H
#define GCBENCH_REPORT_OUTLINE_H

#include "harness/report/views/views.h"

/* What was found, and the tables that show it. */
void outline_outcome(struct document *document, const struct report *report);

/* The short report, or else the outcome and the scorecard. It leads with a
 * sentence. */
void outline_body(struct document *document, const struct report *report);

#endif
