/* gcbench record: saves a program's allocations as a trace. */
#include "allocators/catalog.h"
#include "harness/base/exit_status.h"
#include "harness/cli/board_link.h"
#include "harness/cli/command.h"
#include "harness/cli/trace_output.h"
#include "harness/cli/workbench.h"
#include "harness/process/interrupt.h"
#include "harness/program/recording.h"

struct watcher {
    struct recording *recording;
    struct progress link; /* On a board: it keeps the link to the host alive. */
};

static bool on_tick(void *context)
{
    struct watcher *watcher = context;
    recording_drain(watcher->recording);
    if (progress_is_due(&watcher->link))
        board_link_send_progress("recording");
    return !watcher->recording->writer.failure;
}

/* The caller frees the intake. */
static struct intake *run_program(struct workbench *bench,
                                  struct recording *recording)
{
    struct watcher watcher = {recording,
                              {.enabled = bench->options->board_link}};
    const struct contender *contender = bench->contenders.items[0];
    struct measurement measurement = {
        bench->plan.benchmarks,
        contender->allocator,
        &bench->settings,
        contender->program,
        .timeout_ns = bench->settings.timeout_ns ? bench->settings.timeout_ns
                                                 : (int64_t)MAX_EXACT_INTEGER,
        .ring_fd = recording->ring_fd,
        .on_tick = on_tick,
        .context = &watcher};
    struct intake *intake = intake_new();
    real_lab.measure_fork(&measurement, intake);
    return intake;
}

static void print_summary(const struct recording *recording,
                          const struct intake *intake)
{
    fprintf(stderr, "Recorded %s allocations of %s thread%s, in %s.\n",
            units_count(recording->writer.allocations).text,
            units_count(recording->threads_seen).text,
            recording->threads_seen == 1 ? "" : "s",
            units_bytes((double)recording->writer.written_bytes).text);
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

static int conclude(struct trace_output *destination,
                    const struct recording *recording,
                    const struct intake *intake, bool is_on_board,
                    struct error *err)
{
    const struct trace_writer *writer = &recording->writer;
    bool has_failed = intake->fork.status != STATUS_OK &&
                      intake->fork.status != STATUS_INTERRUPTED;
    bool keeps_old = destination->replaces && (has_failed || writer->failure);
    bool has_trace = writer->written_bytes > 0 && writer->allocations > 0 &&
                     !keeps_old && intake->fork.status != STATUS_INVALID;
    const char *of_old = keeps_old ? "; the file that was there is kept" : "";
    if (!trace_output_close(destination, has_trace)) {
        error_errno(err, "cannot write %s", destination->name);
        return EXIT_FAILED;
    }
    if (writer->failure) {
        error_set(err, "cannot write %s: %s. The program was stopped%s",
                  destination->name, strerror(writer->failure),
                  has_trace ? ", and the trace up to there can be replayed"
                            : of_old);
        return EXIT_FAILED;
    }
    if (has_trace)
        print_summary(recording, intake);
    if (has_trace && !is_on_board)
        trace_output_suggest_replay(destination);
    if (has_failed)
        error_set(err, "the program failed: %s: %s%s",
                  status_names[intake->fork.status],
                  text_blank_controls(intake->fork.message), of_old);
    else if (!has_trace)
        error_set(err, "the program made no call to malloc, so there is no "
                       "trace; it may bundle its own allocator");
    return *err->text ? EXIT_FAILED : EXIT_CLEAN;
}

static int record_to(struct trace_output *destination, struct workbench *bench,
                     struct error *err)
{
    struct recording recording;
    if (!recording_open(&recording, destination->fd, err)) {
        trace_output_close(destination, false);
        return EXIT_FAILED;
    }
    interrupt_defer();
    struct intake *intake = run_program(bench, &recording);
    recording_close(&recording);
    int status = conclude(destination, &recording, intake,
                          bench->options->board_link, err);
    intake_free(intake);
    return status;
}

static int record(struct options *options, struct error *err)
{
    struct workbench bench;
    struct trace_output destination = {0};
    int status = EXIT_USAGE;
    words_add(&options->specs, "%s", catalog[0]->name);
    bool is_planned = workbench_plan(&bench, options, err);
    bench.settings.keeps_linked_malloc = true;
    if (is_planned && workbench_open_allocators(&bench, false, err) &&
        trace_output_open(&destination, options, err))
        status = record_to(&destination, &bench, err);
    free(destination.path);
    workbench_release(&bench);
    return status;
}

const struct command command_record = {
    "record",
    TAKES_BASICS | TAKES_BOARD | TAKES_PROGRAM | FOR_RECORD,
    " -- COMMAND [ARG...]",
    "save the allocations of a program of your own, as a trace that --trace "
    "replays",
    "gcbench record --output=perl.trace -- perl -e 'my @a = map { [$_] } 1 .. "
    "1e5'",
    record};
