#include "harness/cli/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/cli/board_link.h"
#include "harness/report/formats/text.h"
#include "harness/report/views/views.h"

#define SAVE_INTERVAL_NS SECOND_NS
enum { SAVE_COST_DIVISOR = 100 };

static char *temporary_path(const struct output *output)
{
    return text_format("%s.%d.tmp", output->replaced, (int)getpid());
}

static bool open_replaced(struct output *output, bool exists, struct error *err)
{
    output->replaced = exists ? memory_checked(realpath(output->name, NULL))
                              : text_copy(output->name);
    char *temporary = temporary_path(output);
    FILE *trial = exists && access(output->replaced, W_OK) != 0
                      ? NULL
                      : fopen(temporary, "wxe");
    bool ok = trial || error_errno(err, "cannot write %s", output->name);
    if (trial) {
        fclose(trial);
        unlink(temporary);
    }
    free(temporary);
    return ok;
}

static bool open_output(struct output *output, const struct format *fallback,
                        struct error *err)
{
    struct stat info;
    bool exists = stat(output->name, &info) == 0,
         special = exists && !S_ISREG(info.st_mode);
    output->format = format_for_path(output->name);
    if (!output->format && special)
        output->format = fallback;
    if (!output->format) {
        char *known = NULL;
        for (size_t i = 0; format_list[i]; i++)
            if (format_list[i]->extension)
                text_append(&known, ", ", "%s", format_list[i]->extension);
        error_set(err,
                  "cannot tell the format of %s; end it in one of %s, or use "
                  "--format and redirect",
                  output->name, known);
        free(known);
        return false;
    }
    if (output->format == &format_json && !special)
        return open_replaced(output, exists, err);
    int fd = open(output->name, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_errno(err, "cannot write %s", output->name);
    output->file = memory_checked(fdopen(fd, "w"));
    output->created = !exists;
    return true;
}

bool outputs_open(struct outputs *outputs, const struct options *options,
                  struct error *err)
{
    *outputs = (struct outputs){
        .format = options->format ? format_named(options->format, err)
                                  : format_list[0],
        .style.time_unit =
            options->time_unit == UNKNOWN
                ? TIME_UNIT_AUTO
                : (enum time_unit)(TIME_UNIT_NS + options->time_unit),
        .style.details = options->details,
        .to_host = options->board_link,
    };
    if (!outputs->format)
        return error_prefix(err, "--format: ");
    for (size_t i = 0; i < options->outputs.count; i++) {
        struct output *output = APPEND(outputs->files, outputs->file_count);
        output->name = options->outputs.items[i];
        if (!open_output(output, outputs->format, err))
            return false;
    }
    return true;
}

/* Closes `file`. */
static bool write_file(FILE *file, const struct output *output,
                       const struct result *result, struct report_style style,
                       struct error *err)
{
    report_write(file, output->format, result, style);
    bool ok = (fflush(file) == 0 && !ferror(file)) ||
              error_errno(err, "cannot write %s", output->name);
    return (fclose(file) == 0 ||
            error_errno(err, "cannot write %s", output->name)) &&
           ok;
}

/* By rename, so that being killed leaves the last version whole. */
static bool replace_file(const struct output *output,
                         const struct result *result, struct report_style style,
                         struct error *err)
{
    char *temporary = temporary_path(output);
    FILE *file = fopen(temporary, "wxe");
    struct stat old;
    if (file && stat(output->replaced, &old) == 0)
        fchmod(fileno(file), old.st_mode & 0777);
    bool ok = file ? write_file(file, output, result, style, err)
                   : error_errno(err, "cannot write %s", output->name);
    ok = ok && (rename(temporary, output->replaced) == 0 ||
                error_errno(err, "cannot replace %s", output->name));
    if (!ok && file)
        unlink(temporary);
    free(temporary);
    return ok;
}

void outputs_save(const struct outputs *outputs, const struct result *result)
{
    if (outputs->to_host)
        board_link_send_result(result);
    struct error reported_later;
    for (size_t i = 0; i < outputs->file_count; i++)
        if (outputs->files[i].replaced)
            replace_file(&outputs->files[i], result, outputs->style,
                         &reported_later);
}

void outputs_checkpoint(struct outputs *outputs, const struct result *result)
{
    int64_t start_ns = clock_now_ns();
    if (start_ns < outputs->next_save_ns)
        return;
    outputs_save(outputs, result);
    int64_t cost_ns = clock_now_ns() - start_ns;
    outputs->next_save_ns =
        start_ns + GREATER(outputs->to_host ? 0 : SAVE_INTERVAL_NS,
                           SAVE_COST_DIVISOR * cost_ns);
}

static bool write_output(struct output *output, const struct result *result,
                         struct report_style style, struct error *err)
{
    if (output->replaced)
        return replace_file(output, result, style, err);
    FILE *file = output->file;
    output->file = NULL;
    /* A pipe or a device cannot be truncated, and needs no such thing. */
    if (ftruncate(fileno(file), 0) != 0)
        errno = 0;
    return write_file(file, output, result, style, err);
}

bool outputs_flush_stdout(struct error *err)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_errno(err, "cannot write to standard output");
}

bool outputs_write(struct outputs *outputs, const struct result *result,
                   struct error *err)
{
    if (outputs->to_host) {
        board_link_send_result(result);
        return outputs_flush_stdout(err);
    }
    /* Files first: a closed pipe on standard output ends the process. */
    bool ok = true;
    for (size_t i = 0; i < outputs->file_count; i++)
        ok &= write_output(&outputs->files[i], result, outputs->style, err);

    const char *no_colour = getenv("NO_COLOR");
    struct report_style style = outputs->style;
    style.colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
                   !text_equal(getenv("TERM"), "dumb");
    report_write(stdout, outputs->format, result, style);
    ok &= outputs_flush_stdout(err);

    if (result->warning_count > 0)
        report_write(stderr, &format_warnings, result, outputs->style);
    return ok;
}

void outputs_release(struct outputs *outputs)
{
    for (size_t i = 0; i < outputs->file_count; i++) {
        struct output *output = &outputs->files[i];
        if (output->file && output->created)
            unlink(output->name);
        if (output->file)
            fclose(output->file);
        free(output->replaced);
    }
    free(outputs->files);
}
