#include "harness/cli/outputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/cli/board_link.h"
#include "harness/report/formats/format_list.h"
#include "harness/report/formats/text.h"

/* Saving takes at most a tenth of the time; or a quarter, for a result so large
 * that saves would otherwise be far apart. */
enum { SMALL_SAVE_REST = 9, LARGE_SAVE_REST = 3 };
#define LONGEST_SMALL_REST_NS (2 * SECOND_NS)

static bool is_same_file(const char *a, const char *b)
{
    struct stat one, other;
    return a && b && stat(a, &one) == 0 && stat(b, &other) == 0 &&
           S_ISREG(one.st_mode) && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

/* An operand is a saved result, or a word of the user's program, which may name
 * a file by itself or as in --config=FILE. */
static const char *input_at(const char *path, const struct options *options)
{
    const struct words *lists[] = {&options->input_files, &options->operands};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++) {
            const char *word = lists[i]->items[j], *equals = strchr(word, '=');
            if (is_same_file(path, word) ||
                (equals && is_same_file(path, equals + 1)))
                return word;
        }
    }
    return NULL;
}

bool outputs_check_not_input(const char *name, const struct options *options,
                             struct error *err)
{
    const char *input = input_at(name, options);
    return !input ||
           error_set(
               err,
               "--output=%s would overwrite the input %s; choose another name",
               name, input);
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
        .measures = options->option_set & TAKES_FORKS,
        .to_host = options->board_link,
    };
    if (!outputs->format)
        return error_prefix(err, "--format: ");
    for (size_t i = 0; i < options->outputs.count; i++) {
        const char *name = options->outputs.items[i];
        if (!outputs_check_not_input(name, options, err) ||
            !output_open(APPEND(outputs->files, outputs->file_count), name,
                         outputs->format, err))
            return false;
    }
    return true;
}

static bool holds_every_sample(const struct output *output)
{
    return output->replaced && output->format == &format_json;
}

void outputs_save(struct outputs *outputs, const struct result *result)
{
    int64_t start_ns = clock_now_ns();
    if (outputs->to_host)
        board_link_send_result(result);
    struct error reported_later;
    for (size_t i = 0; i < outputs->file_count; i++)
        if (holds_every_sample(&outputs->files[i]))
            output_write(&outputs->files[i], result, outputs->style, false,
                         &reported_later);

    int64_t end_ns = clock_now_ns(), cost_ns = end_ns - start_ns;
    int64_t rest_ns = LESSER(SMALL_SAVE_REST * cost_ns, LONGEST_SMALL_REST_NS);
    outputs->next_save_ns =
        end_ns + GREATER(rest_ns, LARGE_SAVE_REST * cost_ns);
}

bool outputs_save_is_due(const struct outputs *outputs)
{
    bool has_file = outputs->to_host;
    for (size_t i = 0; i < outputs->file_count; i++)
        has_file |= holds_every_sample(&outputs->files[i]);
    return has_file && clock_now_ns() >= outputs->next_save_ns;
}

bool outputs_flush_stdout(struct error *err)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_errno(err, "cannot write to standard output");
}

/* The path of a new file in `folder` that holds the result, or NULL. */
static char *rescue_in(const char *folder, const struct result *result)
{
    struct output spare = {"", &format_json,
                           text_format("%s/gcbench-XXXXXX.json", folder),
                           .fd = -1};
    int fd = mkstemps(spare.replaced, (int)strlen(".json"));
    struct error unused;
    if (fd >= 0 && close(fd) == 0 &&
        output_write(&spare, result, (struct report_style){0}, true, &unused))
        return spare.replaced;
    if (fd >= 0)
        unlink(spare.replaced);
    free(spare.replaced);
    return NULL;
}

static char *keep_somewhere(const struct outputs *outputs,
                            const struct result *result)
{
    for (size_t i = 0; i < outputs->file_count; i++)
        if (holds_every_sample(&outputs->files[i]) &&
            outputs->files[i].delivered)
            return text_copy(outputs->files[i].name);
    const char *folders[] = {getenv("TMPDIR"), "/tmp", "."};
    char *path = NULL;
    for (size_t i = 0; !path && i < COUNT_OF(folders); i++)
        if (folders[i] && *folders[i])
            path = rescue_in(folders[i], result);
    return path;
}

static void explain_failure(const struct outputs *outputs,
                            const struct result *result, const char *causes,
                            struct error *err)
{
    char *path = outputs->measures ? keep_somewhere(outputs, result) : NULL;
    if (path)
        error_set(err,
                  "%s. The result is in %s, from which gcbench report makes "
                  "any format",
                  causes, path);
    else
        error_set(err, "%s%s", causes,
                  outputs->measures
                      ? ". The result could not be saved anywhere else"
                      : "");
    free(path);
}

bool outputs_write(struct outputs *outputs, const struct result *result,
                   struct error *err)
{
    if (outputs->to_host) {
        board_link_send_result(result);
        return outputs_flush_stdout(err);
    }
    /* Files first: standard output may stall, or be closed. */
    char *causes = NULL;
    struct error failure;
    for (size_t i = 0; i < outputs->file_count; i++)
        if (!output_write(&outputs->files[i], result, outputs->style, true,
                          &failure))
            text_append(&causes, "; ", "%s", failure.text);

    const char *no_colour = getenv("NO_COLOR");
    struct report_style style = outputs->style;
    style.colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
                   !text_equal(getenv("TERM"), "dumb");
    struct output standard = {"to standard output", outputs->format,
                              .fd = STDOUT_FILENO};
    if (!output_write(&standard, result, style, true, &failure))
        text_append(&causes, "; ", "%s", failure.text);
    if (result->warning_count > 0)
        report_write(stderr, &format_warnings, result, outputs->style);

    if (!causes)
        return true;
    explain_failure(outputs, result, causes, err);
    free(causes);
    return false;
}

void outputs_release(struct outputs *outputs)
{
    for (size_t i = 0; i < outputs->file_count; i++)
        output_close(&outputs->files[i]);
    free(outputs->files);
}
