/* Where a result goes: standard output, and each --output. Files are checked
 * before anything is measured, and changed only once there is a result. */
#ifndef GCBENCH_CLI_OUTPUTS_H
#define GCBENCH_CLI_OUTPUTS_H

#include "harness/cli/options.h"
#include "harness/cli/output.h"
#include "harness/report/formats/format_list.h"

struct outputs {
    const struct format *format; /* Of standard output. */
    struct report_style style;
    struct output *files;
    size_t file_count;
    int64_t next_save_ns;
    bool measures; /* So the result exists nowhere else. */
    bool to_host;  /* On a board: the host does all the reporting. */
};

bool outputs_check_not_input(const char *name, const struct options *options,
                             struct error *err);

/* The caller releases `outputs` even after a failure. */
bool outputs_open(struct outputs *outputs, const struct options *options,
                  struct error *err);

/* Saves the JSON files. A failure is left for outputs_write to meet again. */
void outputs_save(struct outputs *outputs, const struct result *result);

/* Whether there is a file to save, and the last save is long enough ago for its
 * cost. */
bool outputs_save_is_due(const struct outputs *outputs);

/* Writes every output that it can, and the warnings to standard error. After a
 * failure, the error says where the result is. */
bool outputs_write(struct outputs *outputs, const struct result *result,
                   struct error *err);
void outputs_release(struct outputs *outputs);

/* Reports whatever went wrong with standard output. */
bool outputs_flush_stdout(struct error *err);

#endif
