/* Where gcbench record puts its trace. */
#ifndef GCBENCH_CLI_TRACE_OUTPUT_H
#define GCBENCH_CLI_TRACE_OUTPUT_H

#include "harness/base/whole_file.h"
#include "harness/cli/option_values.h"

/* A file takes the old one's place at the end. A pipe is written as it goes. */
struct trace_output {
    const char *name;
    char *path; /* NULL for a pipe or a device. */
    struct whole_file file;
    int fd;
    bool replaces; /* A file with something in it is there already. */
};

/* On a board, that is standard output, which the host reads. The caller frees
 * `path`. */
bool trace_output_open(struct trace_output *output,
                       const struct options *options, struct error *err);
bool trace_output_close(struct trace_output *output, bool keep);

/* Says on standard error how to replay it. */
void trace_output_suggest_replay(const struct trace_output *output);

#endif
