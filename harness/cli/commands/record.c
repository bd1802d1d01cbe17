/* gcbench record: saves a program's allocations as a trace. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "allocators/catalog.h"
#include "harness/base/exit_status.h"
#include "harness/base/whole_file.h"
#include "harness/cli/command.h"
#include "harness/cli/workbench.h"
#include "harness/process/interrupt.h"
#include "harness/program/recording.h"

/* A file takes the old one's place at the end. A pipe is written as it goes. */
struct destination {
    const char *name;
    char *path; /* NULL for a pipe or a device. */
    struct whole_file file;
    int fd;
};

static bool open_destination(struct destination *destination,
                             const struct options *options, struct error *err)
{
    if (options->outputs.count != 1)
        return error_set(err, "record needs one file for the trace: gcbench "
                              "record --output=FILE -- COMMAND [ARG...]");
    const char *name = options->outputs.items[0];
    *destination = (struct destination){name, .fd = -1};
    if (!outputs_check_not_input(name, options, err))
        return false;
    struct stat info;
    if (stat(name, &info) == 0 && !S_ISREG(info.st_mode)) {
        destination->fd = open(name, O_WRONLY | O_CLOEXEC);
    } else {
        destination->path = whole_file_follow_links(name);
        if (whole_file_begin(&destination->file, destination->path)) {
            destination->fd = fileno(destination->file.out);
            whole_file_allow_signals(&destination->file);
        }
    }
    return destination->fd >= 0 || error_errno(err, "cannot write %s", name);
}

static bool close_destination(struct destination *destination, bool keep)
{
    if (!destination->path)
        return close(destination->fd) == 0;
    if (keep)
        return whole_file_commit(&destination->file, true);
    whole_file_abandon(&destination->file);
    return true;
}

static bool on_tick(void *context)
{
    struct recording *recording = context;
    recording_drain(recording);
    return !recording->writer.failure;
}

/* The caller frees the intake. */
static struct intake *run_program(struct workbench *bench,
                                  struct recording *recording)
{
    struct measurement measurement = {
        bench->plan.benchmarks, bench->allocators.items[0], &bench->settings,
        .on_tick = on_tick, .context = recording};
    bench->settings.ring_fd = recording->ring_fd;
    if (!bench->settings.timeout_ns)
        bench->settings.timeout_ns = (int64_t)MAX_EXACT_INTEGER;
    for (;;) {
        struct intake *intake = intake_new();
        real_lab.measure_fork(&measurement, intake);
        if (!intake->libc || bench->settings.libc_preload)
            return intake;
        /* It stopped at a program that is linked to another malloc. */
        bench->settings.libc_preload = text_copy(intake->libc);
        intake_free(intake);
    }
}

static void print_summary(const struct recording *recording,
                          const struct intake *intake, const char *name)
{
    char *quoted = text_shell_quote(name);
    fprintf(stderr,
            "Recorded %s allocations of %s thread%s, in %s. To compare mallocs "
            "on them:\n    gcbench --trace=%s\n",
            units_count(recording->writer.allocations).text,
            units_count(recording->threads_seen).text,
            recording->threads_seen == 1 ? "" : "s",
            units_bytes((double)recording->writer.written_bytes).text, quoted);
    free(quoted);
    if (recording->processes_seen > 1)
        fprintf(stderr,
                "warning: %s processes allocated. Replay runs them as threads "
                "of one, and keeps what each left at its end\n",
                units_count(recording->processes_seen).text);
    if (recording_is_full(recording))
        fputs("warning: the trace ends at its limit of 200 million events, "
              "before the program did\n",
              stderr);
    for (size_t i = 0; i < intake->doubts.count; i++)
        fprintf(stderr, "warning: %s\n",
                text_blank_controls(strchr(intake->doubts.items[i], '=') + 1));
}

static int conclude(struct destination *destination,
                    const struct recording *recording,
                    const struct intake *intake, struct error *err)
{
    const struct trace_writer *writer = &recording->writer;
    bool has_trace = writer->written_bytes > 0 && writer->allocations > 0;
    if (!close_destination(destination, has_trace)) {
        error_errno(err, "cannot write %s", destination->name);
        return EXIT_FAILED;
    }
    if (writer->failure) {
        error_set(err, "cannot write %s: %s. The program was stopped%s",
                  destination->name, strerror(writer->failure),
                  has_trace ? ", and the trace up to there can be replayed"
                            : "");
        return EXIT_FAILED;
    }
    if (has_trace)
        print_summary(recording, intake, destination->name);
    if (intake->fork.status != STATUS_OK &&
        intake->fork.status != STATUS_INTERRUPTED)
        error_set(err, "the program failed: %s: %s",
                  status_names[intake->fork.status],
                  text_blank_controls(intake->fork.message));
    else if (!has_trace)
        error_set(err, "the program made no call to malloc, so there is no "
                       "trace; it may bundle its own allocator");
    return *err->text ? EXIT_FAILED : EXIT_CLEAN;
}

static int record_to(struct destination *destination, struct workbench *bench,
                     struct error *err)
{
    struct recording recording;
    if (!recording_open(&recording, destination->fd, err)) {
        close_destination(destination, false);
        return EXIT_FAILED;
    }
    interrupt_defer();
    struct intake *intake = run_program(bench, &recording);
    recording_close(&recording);
    int status = conclude(destination, &recording, intake, err);
    intake_free(intake);
    return status;
}

static int record(struct options *options, struct error *err)
{
    struct workbench bench;
    struct destination destination = {0};
    int status = EXIT_USAGE;
    words_add(&options->specs, "%s", catalog[0]->name);
    if (workbench_plan(&bench, options, err) &&
        workbench_open_allocators(&bench, false, err) &&
        open_destination(&destination, options, err))
        status = record_to(&destination, &bench, err);
    free(destination.path);
    workbench_release(&bench);
    return status;
}

const struct command command_record = {
    "record",
    TAKES_BASICS | TAKES_PROGRAM | FOR_RECORD,
    " -- COMMAND [ARG...]",
    "save the allocations of a program of your own, as a trace that --trace "
    "replays",
    "gcbench record --output=perl.trace -- perl -e 'my @a = map { [$_] } 1 .. "
    "1e5'",
    record};
