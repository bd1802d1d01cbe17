/* Plain text that fits 80 columns. */
#ifndef GCBENCH_REPORT_FORMATS_TEXT_H
#define GCBENCH_REPORT_FORMATS_TEXT_H

#include <stdio.h>

#include "harness/report/document.h"
#include "harness/report/report.h"

void text_render(FILE *out, const struct document *document, bool colour);

/* Breaks `text` at spaces. The first line starts with `lead`, and the others
 * are indented by `indent` columns. */
void text_wrap(FILE *out, const char *lead, size_t indent, const char *text);

/* The warnings alone, for standard error. Users cannot choose it. */
extern const struct format format_warnings;

#endif
