/* How views show the parts of a program's memory. */
#ifndef GCBENCH_REPORT_VIEWS_PARTS_H
#define GCBENCH_REPORT_VIEWS_PARTS_H

#include "harness/model/parts.h"
#include "harness/report/document.h"

/* RSS, and the five parts that add up to it. */
void view_parts_columns(struct table *table);
void view_parts_cells(struct table *table, const struct memory_parts *parts);

/* The items of "other" that are worth a word, the largest first; or NULL. The
 * caller frees it. */
char *view_parts_of_other(const struct memory_parts *parts);

#endif
