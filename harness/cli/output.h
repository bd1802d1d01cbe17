/* One place that a result goes: a file that is replaced whole, or a stream. */
#ifndef GCBENCH_CLI_OUTPUT_H
#define GCBENCH_CLI_OUTPUT_H

#include "harness/base/error.h"
#include "harness/report/report.h"

struct output {
    const char *name; /* As the user gave it. */
    const struct format *format;
    char *replaced; /* The real path of a file; NULL for a stream. */
    int fd;         /* Of a stream; otherwise -1. */
    bool delivered;
};

/* Checks that it can be written, and changes nothing. A pipe or a device with
 * no known extension gets `fallback`. The caller closes it even after a
 * failure. */
bool output_open(struct output *output, const char *name,
                 const struct format *fallback, struct error *err);

/* A stream can be written only once. `is_final` makes a file durable. */
bool output_write(struct output *output, const struct result *result,
                  struct report_style style, bool is_final, struct error *err);

void output_close(struct output *output);

#endif
