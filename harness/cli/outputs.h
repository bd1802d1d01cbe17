/* Where a result goes: standard output, and each --output. Files are checked
 * before anything is measured, and changed only once there is a result. */
#ifndef GCBENCH_CLI_OUTPUTS_H
#define GCBENCH_CLI_OUTPUTS_H

#include "harness/cli/options.h"
#include "harness/report/formats/format_list.h"

struct output {
    const char *name; /* As the user gave it. */
    const struct format *format;
    char *replaced; /* A JSON file's real path: it is replaced whole. */
    FILE *file;     /* Any other: opened first, and written once. */
    bool created;   /* By opening it; removed if it is never written. */
};

struct outputs {
    const struct format *format; /* Of standard output. */
    struct report_style style;
    struct output *files;
    size_t file_count;
    int64_t next_save_ns;
    bool to_host; /* On a board: the host does all the reporting. */
};

/* The caller releases `outputs` even after a failure. */
bool outputs_open(struct outputs *outputs, const struct options *options,
                  struct error *err);

/* Saves the JSON files. A failure is left for outputs_write to meet again. */
void outputs_save(const struct outputs *outputs, const struct result *result);

/* The same, unless that was done too recently for its cost. */
void outputs_checkpoint(struct outputs *outputs, const struct result *result);

/* Writes every output that it can, and the warnings to standard error. */
bool outputs_write(struct outputs *outputs, const struct result *result,
                   struct error *err);
void outputs_release(struct outputs *outputs);

/* Reports whatever went wrong with standard output. */
bool outputs_flush_stdout(struct error *err);

#endif
