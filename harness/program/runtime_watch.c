#include "harness/program/runtime_watch.h"

#include <fcntl.h>
#include <unistd.h>

#include "harness/process/collector_events.h"

/* A runtime rounds a heap down to a multiple of this. */
#define HEAP_GRAIN_BYTES ((int64_t)(2 * MIB))

struct logging_process {
    int64_t id, last_collection_id;
    size_t last_pause; /* 1 plus the index of its event; or 0. */
};

struct runtime_watch {
    const struct spec *spec;
    int ends[2];
    struct brief path;
    struct line_buffer log, output;
    struct logging_process *processes;
    size_t process_count;
    bool has_stalls;
    char *refusal, *mismatch;
};

struct runtime_watch *runtime_watch_open(const struct spec *spec)
{
    struct runtime_watch *watch = memory_new(1, sizeof *watch);
    *watch = (struct runtime_watch){spec, {-1, -1}};
    /* Without a pipe there is no log, and so the fork proves nothing. */
    if (pipe2(watch->ends, O_CLOEXEC | O_NONBLOCK) == 0)
        fcntl(watch->ends[0], F_SETPIPE_SZ, (int)MIB);
    watch->path = brief_format("/proc/%d/fd/%d", (int)getpid(), watch->ends[1]);
    return watch;
}

const char *runtime_watch_path(const struct runtime_watch *watch)
{
    return watch->path.text;
}

static struct logging_process *process_of(struct runtime_watch *watch,
                                          const struct log_entry *entry)
{
    for (size_t i = watch->process_count; !*entry->collector && i-- > 0;)
        if (watch->processes[i].id == entry->process)
            return &watch->processes[i];
    struct logging_process *process =
        APPEND(watch->processes, watch->process_count);
    *process = (struct logging_process){entry->process, UNKNOWN};
    return process;
}

static void note_setting(struct intake *intake, const char *key,
                         const char *value)
{
    if (!intake->allocator.effective)
        intake->allocator.effective = json_object();
    json_object_set_new(intake->allocator.effective, key,
                        shape_json_text(value));
}

static void take_proof(struct runtime_watch *watch, struct intake *intake,
                       const struct log_entry *entry)
{
    const char *collector = spec_setting(watch->spec, "gc"),
               *heap = spec_setting(watch->spec, HEAP_KEY);
    if (*entry->version)
        text_replace(&intake->allocator.version, entry->version);
    if (*entry->collector) {
        intake->has_collector = intake->witnessed = true;
        note_setting(intake, "gc", entry->collector);
        if (collector && !text_equal(collector, entry->collector))
            text_replace(
                &watch->mismatch,
                brief_format("the collector %s", entry->collector).text);
    }
    if (entry->heap_limit_bytes == UNKNOWN)
        return;
    struct brief size = units_exact_bytes((uint64_t)entry->heap_limit_bytes);
    note_setting(intake, "max-heap", size.text);
    if (heap && llabs(strtoll(heap, NULL, 10) - entry->heap_limit_bytes) >=
                    HEAP_GRAIN_BYTES)
        text_replace(&watch->mismatch,
                     brief_format("a heap of %s", size.text).text);
}

/* A full collection may be logged within the young one that turned into it. */
static void add_pause(struct logging_process *process, struct intake *intake,
                      struct collector_event pause)
{
    struct collector_event *last =
        process->last_pause ? &intake->events[process->last_pause - 1] : NULL;
    if (last && pause.start_ns < last->start_ns + last->duration_ns / 2) {
        pause.collections += last->collections;
        *last = pause;
    } else {
        collector_events_add(intake, pause);
        process->last_pause = intake->event_count;
    }
}

static void take_logged(struct runtime_watch *watch, struct intake *intake,
                        const char *line)
{
    const struct runtime_support *runtime =
        watch->spec->known->backend->runtime;
    struct log_entry entry = runtime_read_line(runtime, line);
    intake->met_exhaustion |= entry.met_exhaustion;
    if (entry.at_ns == UNKNOWN)
        return;
    take_proof(watch, intake, &entry);
    struct logging_process *process = process_of(watch, &entry);
    int64_t begun =
        GREATER(entry.collection_id - process->last_collection_id, 0);
    process->last_collection_id += begun;
    if (entry.pause_count > 0)
        add_pause(process, intake,
                  (struct collector_event){entry.at_ns - *entry.pauses_ns,
                                           *entry.pauses_ns, begun,
                                           entry.heap_bytes});
    else if (begun > 0)
        collector_events_add(
            intake, (struct collector_event){entry.at_ns, UNKNOWN, begun});
    if (entry.stall_ns > 0)
        collector_events_add(
            intake, (struct collector_event){entry.at_ns - entry.stall_ns,
                                             entry.stall_ns, .is_stall = true});
    watch->has_stalls |= entry.stall_ns > 0;
}

void runtime_watch_read(struct runtime_watch *watch, struct intake *intake)
{
    char text[4096];
    for (ssize_t bytes;
         (bytes = read(watch->ends[0], text, sizeof text - 1)) > 0;) {
        text[bytes] = '\0';
        for (const char *rest = text; line_buffer_fill(&watch->log, &rest);)
            take_logged(watch, intake, watch->log.text);
    }
}

static void take_printed(struct runtime_watch *watch, struct intake *intake,
                         const char *line)
{
    struct log_entry entry =
        runtime_read_line(watch->spec->known->backend->runtime, line);
    intake->printed_exhaustion |= entry.is_out_of_memory;
    intake->ended_by_exhaustion |= entry.lost_thread;
    if (entry.refuses_flags && !watch->refusal)
        watch->refusal = text_blank_controls(text_copy(line));
}

void runtime_watch_hear(struct runtime_watch *watch, struct intake *intake,
                        const char *text)
{
    while (line_buffer_fill(&watch->output, &text))
        take_printed(watch, intake, watch->output.text);
}

/* A launcher says which library it started the runtime through. */
static void check_home(struct runtime_watch *watch, const struct intake *intake)
{
    char *home = runtime_home(watch->spec->known->backend->runtime,
                              &watch->spec->settings),
         *used = home && intake->allocator.library
                     ? realpath(intake->allocator.library, NULL)
                     : NULL;
    if (used && !(text_starts_with(used, home) && used[strlen(home)] == '/'))
        text_replace(&watch->mismatch, used);
    free(home);
    free(used);
}

void runtime_watch_finish(struct runtime_watch *watch, struct intake *intake)
{
    runtime_watch_read(watch, intake);
    /* If its output went to the launcher, this has the end of it. */
    if (intake->fork.message)
        take_printed(watch, intake, intake->fork.message);
    check_home(watch, intake);
    if (watch->refusal && !intake->has_collector) {
        intake->fork.status = STATUS_OK;
        intake_fail(intake, STATUS_UNSUPPORTED,
                    "the program's runtime does not take these settings (%s); "
                    "choose others, or a runtime that has them",
                    watch->refusal);
    } else if (watch->mismatch) {
        intake_fail(intake, STATUS_INVALID,
                    "the program ran with %s, which is not what was asked for; "
                    "ask for that, or stop the program from choosing it",
                    watch->mismatch);
    }
    intake->witnessed = intake->has_collector;
    collector_events_settle(
        intake,
        watch->has_stalls || watch->spec->known->backend->runtime->logs_stalls(
                                 &watch->spec->settings));
    close(watch->ends[0]);
    close(watch->ends[1]);
    free(watch->processes);
    free(watch->refusal);
    free(watch->mismatch);
    free(watch);
}
