#include "harness/cli/remote.h"

#include <ctype.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/cli/board_link.h"
#include "harness/cli/command.h"
#include "harness/cli/outputs.h"
#include "harness/cli/progress.h"
#include "harness/cli/trace_output.h"
#include "harness/model/result_file.h"
#include "harness/process/interrupt.h"
#include "harness/remote/deploy.h"
#include "harness/resolve/spec.h"

struct remote {
    struct options *options;
    struct deployment board;
    struct outputs outputs;
    struct progress progress;
    struct result result; /* The latest that arrived whole. */
    bool expects_result;

    struct trace_output trace; /* For record. */
    FILE *trace_file;
    bool has_trace;
};

static void take_result(struct remote *remote, const char *json)
{
    struct result result;
    struct error cut_short;
    if (!result_parse(&result, "board", json, strlen(json), &cut_short)) {
        result_release(&result);
        return;
    }
    options_record(remote->options, &result);
    result_release(&remote->result);
    remote->result = result;
    outputs_save(&remote->outputs, &result);
}

static void on_line(void *context, char *line)
{
    struct remote *remote = context;
    if (text_starts_with(line, BOARD_LINK_RESULT)) {
        take_result(remote, line + strlen(BOARD_LINK_RESULT));
    } else if (text_starts_with(line, BOARD_LINK_PROGRESS)) {
        if (remote->progress.enabled)
            progress_draw(&remote->progress,
                          line + strlen(BOARD_LINK_PROGRESS));
    } else if (remote->trace_file && isdigit((unsigned char)*line)) {
        fprintf(remote->trace_file, "%s\n", line);
        remote->has_trace = true;
    } else if (!remote->expects_result) {
        puts(line);
    } else if (*line) {
        progress_clear(&remote->progress);
        fprintf(stderr, "%s\n", line);
    }
}

/* Of a worker's command, the words that name files here. An absolute path
 * before the last word is taken to be the board's own, as an interpreter is. */
static void add_files_of_command(struct words *files, const char *command)
{
    struct words words = {0};
    words_expand(&words, command);
    for (size_t i = 0; i < words.count; i++) {
        struct stat facts;
        const char *word = words.items[i];
        bool is_file = stat(word, &facts) == 0 && S_ISREG(facts.st_mode);
        if (is_file && (i > 0 || strchr(word, '/')) &&
            (*word != '/' || i + 1 == words.count))
            words_add(files, "%s", word);
    }
    words_free(&words);
}

static bool add_files_of_spec(struct words *files, const char *text,
                              bool sampled, struct error *err)
{
    struct spec spec = {0};
    bool ok =
        !text || strcasecmp(text, "all") == 0 || spec_parse(&spec, text, err);
    if (spec.library)
        words_add(files, "%s", spec.library);
    if (spec.worker)
        words_add(files, "%s%s", spec.worker, sampled ? "-sample" : "");
    if (spec.command)
        add_files_of_command(files, spec.command);
    spec_release(&spec);
    return ok;
}

static bool list_files(struct words *files, const struct options *options,
                       struct error *err)
{
    bool sampled = options->mode == MODE_SAMPLE;
    bool ok = add_files_of_spec(files, options->baseline, sampled, err) &&
              add_files_of_spec(files, options->candidate, sampled, err);
    for (size_t i = 0; ok && i < options->specs.count; i++)
        ok = add_files_of_spec(files, options->specs.items[i], sampled, err);
    words_add_all(files, &options->input_files);
    return ok;
}

/* Copies what is needed, and returns the board's command line, or NULL. */
static char *prepare(struct remote *remote, struct error *err)
{
    const struct options *options = remote->options;
    struct words files = {0}, arguments = {0};
    bool ok = list_files(&files, options, err) &&
              deploy_connect(&remote->board, options->target,
                             options->target_dir, err);
    char *bundle =
             ok ? deploy_bundle(&remote->board, options->bundle, err) : NULL,
         *script = NULL;
    words_add(&arguments, "%s", options->command);
    words_add(&arguments, "--board-link");
    for (size_t i = 0; bundle && ok && i < files.count; i++) {
        char *copy = deploy_file(&remote->board, files.items[i], err);
        ok = copy != NULL;
        words_add(&arguments, "--board-file=%s", files.items[i]);
        words_add(&arguments, "--board-file=%s", ok ? copy : "");
        free(copy);
    }
    words_add_all(&arguments, &options->forwarded);
    words_add(&arguments, "--");
    words_add_all(&arguments, &options->operands);
    if (bundle && ok) {
        char *folder = text_shell_quote(bundle),
             *quoted = words_quote(&arguments);
        script = text_format("%s/gcbench-*/gcbench %s", folder, quoted);
        free(folder);
        free(quoted);
    }
    free(bundle);
    words_free(&files);
    words_free(&arguments);
    return script;
}

static bool open_outputs(struct remote *remote, struct error *err)
{
    if (!(remote->options->option_set & FOR_RECORD))
        return outputs_open(&remote->outputs, remote->options, err);
    if (!trace_output_open(&remote->trace, remote->options, err))
        return false;
    remote->trace_file = memory_checked(fdopen(dup(remote->trace.fd), "w"));
    return true;
}

static bool close_trace(struct remote *remote, struct error *err)
{
    bool is_whole = !ferror(remote->trace_file);
    is_whole &= fclose(remote->trace_file) == 0;
    remote->trace_file = NULL;
    if (!trace_output_close(&remote->trace, is_whole && remote->has_trace) ||
        !is_whole)
        return error_errno(err, "cannot write %s", remote->trace.name);
    if (remote->has_trace)
        trace_output_suggest_replay(&remote->trace);
    return true;
}

static int conclude(struct remote *remote, int status, struct error *err)
{
    enum { SHELL_CANNOT_RUN = 126, SHELL_NOT_FOUND = 127 };
    progress_clear(&remote->progress);
    bool written = remote->result.format
                       ? outputs_write(&remote->outputs, &remote->result, err)
                       : outputs_flush_stdout(err);
    if (remote->trace_file)
        written &= close_trace(remote, err);
    if (status == SHELL_CANNOT_RUN || status == SHELL_NOT_FOUND) {
        error_set(err,
                  "the board (%s) cannot run the bundle; check its "
                  "architecture, or choose a --target-dir that allows programs",
                  remote->board.architecture);
        return EXIT_USAGE;
    }
    if ((status == TRANSPORT_LOST || status > EXIT_SIGNAL_BASE) &&
        !interrupt_signal())
        error_set(err, "%s; any finished forks are reported",
                  status == TRANSPORT_LOST ? "the connection was lost"
                                           : "the run was ended on the board");
    return written && status >= 0 && status <= EXIT_INCONCLUSIVE ? status
                                                                 : EXIT_FAILED;
}

int remote_run(struct options *options, struct error *err)
{
    struct remote remote = {options, .expects_result =
                                         !options->dry_run &&
                                         !text_equal(options->command, "list")};
    progress_init(&remote.progress, options->quiet);
    char *script = NULL;
    if (open_outputs(&remote, err)) {
        interrupt_defer();
        script = prepare(&remote, err);
    }
    int status = script
                     ? conclude(&remote,
                                transport_run(&remote.board.transport, script,
                                              true, on_line, &remote),
                                err)
                     : EXIT_USAGE;
    if (remote.trace_file)
        close_trace(&remote, &(struct error){""});
    free(remote.trace.path);
    free(script);
    result_release(&remote.result);
    outputs_release(&remote.outputs);
    deploy_release(&remote.board);
    return status;
}
