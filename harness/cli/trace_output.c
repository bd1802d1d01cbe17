#include "harness/cli/trace_output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/cli/outputs.h"

bool trace_output_open(struct trace_output *output,
                       const struct options *options, struct error *err)
{
    if (options->board_link) {
        *output = (struct trace_output){"the link to the host",
                                        .fd = dup(STDOUT_FILENO)};
        return true;
    }
    if (options->outputs.count != 1)
        return error_set(err, "record needs one file for the trace: gcbench "
                              "record --output=FILE -- COMMAND [ARG...]");
    const char *name = options->outputs.items[0];
    *output = (struct trace_output){name, .fd = -1};
    if (!outputs_check_not_input(name, options, err))
        return false;
    struct stat info;
    if (stat(name, &info) == 0 && !S_ISREG(info.st_mode)) {
        output->fd = open(name, O_WRONLY | O_CLOEXEC);
    } else {
        output->replaces = stat(name, &info) == 0 && info.st_size > 0;
        output->path = whole_file_follow_links(name);
        if (whole_file_begin(&output->file, output->path)) {
            output->fd = fileno(output->file.out);
            whole_file_allow_signals(&output->file);
        }
    }
    return output->fd >= 0 || error_errno(err, "cannot write %s", name);
}

bool trace_output_close(struct trace_output *output, bool keep)
{
    if (!output->path)
        return close(output->fd) == 0;
    if (keep)
        return whole_file_commit(&output->file, true);
    whole_file_abandon(&output->file);
    return true;
}

void trace_output_suggest_replay(const struct trace_output *output)
{
    char *quoted = text_shell_quote(output->name);
    fprintf(stderr, "To compare mallocs on them:\n    gcbench --trace=%s\n",
            quoted);
    free(quoted);
}
