/* The formats that a result can be written in. */
#ifndef GCBENCH_REPORT_FORMATS_FORMAT_LIST_H
#define GCBENCH_REPORT_FORMATS_FORMAT_LIST_H

#include "harness/report/report.h"

/* Ends with NULL; the first is the default. */
extern const struct format *const format_list[];
extern const struct format format_json;

const struct format *format_named(const char *name, struct error *err);
const struct format *format_for_path(const char *path);

void report_write(FILE *out, const struct format *format,
                  const struct result *result, struct report_style style);

#endif
