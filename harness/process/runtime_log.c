#include "harness/process/runtime_log.h"

#include "harness/base/clock.h"
#include "harness/model/pauses.h"

#define MARK "gcbench: "

struct totals {
    int64_t collections, gc_ns, stall_ns;
};

struct runtime_log {
    const struct runtime_support *runtime;
    bool logs_stalls, is_out_of_memory;
    struct line_buffer line;

    struct totals *iterations;
    size_t iteration_count;
    bool in_pass, is_measured;
    int64_t pass_start_ns, measured_ns; /* The latter, before this pass. */

    int64_t collections, last_id;
    struct pause held; /* Until it is known not to lie within the next. */
    bool is_holding;

    struct pause *stalls; /* Of the pass under way. */
    size_t stall_count;
};

struct runtime_log *runtime_log_new(const struct runtime_support *runtime,
                                    bool logs_stalls)
{
    struct runtime_log *log = memory_new(1, sizeof *log);
    *log = (struct runtime_log){runtime, logs_stalls, .last_id = UNKNOWN};
    return log;
}

/* Of the pass under way; NULL between passes. */
static struct totals *present(struct runtime_log *log)
{
    return log->in_pass ? &log->iterations[log->iteration_count - 1] : NULL;
}

static void release_pause(struct runtime_log *log, struct intake *intake)
{
    struct pause *pause = &log->held;
    if (!log->is_holding)
        return;
    log->is_holding = false;
    if (log->in_pass)
        present(log)->gc_ns += pause->duration_ns;
    if (log->in_pass && log->is_measured)
        pause->measured_at_ns =
            log->measured_ns + GREATER(pause->at_ns - log->pass_start_ns, 0);
    intake_pause(intake, pause);
}

/* A full collection may be logged within the young one that turned into it. */
static void add_pause(struct runtime_log *log, struct intake *intake,
                      int64_t end_ns, int64_t duration_ns)
{
    int64_t start_ns = GREATER(end_ns - duration_ns, 0);
    const struct pause *held = &log->held;
    bool encloses = log->is_holding && !intake->pauses_are_unplaced &&
                    start_ns < held->at_ns + held->duration_ns / 2;
    if (!encloses)
        release_pause(log, intake);
    log->held = (struct pause){start_ns, duration_ns, log->collections, UNKNOWN,
                               UNKNOWN};
    log->is_holding = true;
}

static void add_stall(struct runtime_log *log, int64_t end_ns,
                      int64_t duration_ns)
{
    int64_t start_ns = GREATER(end_ns - duration_ns, log->pass_start_ns);
    if (log->in_pass && end_ns > start_ns &&
        log->stall_count < INTAKE_MAX_WINDOWED_PAUSES)
        *APPEND(log->stalls, log->stall_count) =
            (struct pause){start_ns, end_ns - start_ns, UNKNOWN, UNKNOWN,
                           log->measured_ns + start_ns - log->pass_start_ns};
}

/* One stall may lie within another of the same thread, or beside another
 * thread's. That time counts once. */
static void release_stalls(struct runtime_log *log, struct intake *intake)
{
    size_t count = pauses_merge(log->stalls, log->stall_count);
    for (size_t i = 0; i < count; i++) {
        present(log)->stall_ns += log->stalls[i].duration_ns;
        if (log->is_measured)
            intake_stall(intake, &log->stalls[i]);
    }
    free(log->stalls);
    log->stalls = NULL;
    log->stall_count = 0;
}

static void take_mark(struct runtime_log *log, struct intake *intake,
                      const char *mark)
{
    char *rest;
    size_t index = (size_t)strtoull(mark + strcspn(mark, " "), &rest, 10);
    int64_t now_ns = strtoll(rest, NULL, 10) - intake->start_ns;
    release_pause(log, intake);
    release_stalls(log, intake);
    if (log->in_pass && log->is_measured)
        log->measured_ns += GREATER(now_ns - log->pass_start_ns, 0);
    if (index == log->iteration_count && index < intake->most_iterations)
        (void)APPEND(log->iterations, log->iteration_count);
    log->in_pass =
        !text_starts_with(mark, "end") && index + 1 == log->iteration_count;
    log->is_measured = text_starts_with(mark, "pass");
    log->pass_start_ns = now_ns;
}

static void name_collector(struct intake *intake, const char *name)
{
    if (!intake->allocator.effective)
        intake->allocator.effective = json_object();
    json_object_set_new(intake->allocator.effective, "gc",
                        shape_json_text(name));
}

static void take_entry(struct runtime_log *log, struct intake *intake,
                       const struct log_entry *entry)
{
    /* Ids of nested or concurrent collections may be logged out of order. */
    int64_t begun = entry->ends_collection;
    if (entry->collection_id > log->last_id) {
        begun = entry->collection_id - log->last_id;
        log->last_id = entry->collection_id;
    }
    log->collections += begun;
    if (log->in_pass)
        present(log)->collections += begun;
    if ((entry->pause_count > 0 || entry->stall_ns > 0) &&
        entry->at_ns == UNKNOWN)
        intake->pauses_are_unplaced = true;
    int64_t end_ns = (entry->at_ns == UNKNOWN ? clock_now_ns() : entry->at_ns) -
                     intake->start_ns;
    for (size_t i = 0; i < entry->pause_count; i++)
        add_pause(log, intake, end_ns, entry->pauses_ns[i]);
    if (entry->stall_ns > 0 && entry->at_ns != UNKNOWN)
        add_stall(log, end_ns, entry->stall_ns);
    else if (entry->stall_ns > 0 && log->in_pass)
        present(log)->stall_ns += entry->stall_ns;
    if (*entry->collector)
        name_collector(intake, entry->collector);
    log->is_out_of_memory |= entry->is_out_of_memory;
}

void runtime_log_take(struct runtime_log *log, struct intake *intake,
                      const char *text)
{
    while (line_buffer_fill(&log->line, &text)) {
        if (text_starts_with(log->line.text, MARK)) {
            take_mark(log, intake, log->line.text + strlen(MARK));
        } else {
            struct log_entry entry =
                runtime_read_line(log->runtime, log->line.text);
            take_entry(log, intake, &entry);
        }
    }
}

/* The runtime's own count stands where the log numbers no collections. Its
 * counts by phase stand only if they add up to the same. */
static void complete(const struct runtime_log *log, struct iteration *iteration,
                     const struct totals *totals)
{
    bool log_is_silent = log->collections == 0 && iteration->collections > 0;
    if (log_is_silent)
        return;
    if (log->last_id != UNKNOWN || iteration->collections == UNKNOWN) {
        for (size_t i = 0; iteration->collections != totals->collections &&
                           i < iteration->phase_count;
             i++)
            iteration->phases[i].collections = UNKNOWN;
        iteration->collections = totals->collections;
    }
    iteration->gc_ns = LESSER(totals->gc_ns, iteration->wall_ns);
    if (log->logs_stalls)
        iteration->stall_ns = LESSER(totals->stall_ns, iteration->wall_ns);
}

void runtime_log_finish(struct runtime_log *log, struct intake *intake)
{
    struct fork *fork = &intake->fork;
    release_pause(log, intake);
    for (size_t i = 0; i < LESSER(fork->iteration_count, log->iteration_count);
         i++)
        complete(log, &fork->iterations[i], &log->iterations[i]);
    if (log->is_out_of_memory && !intake->done)
        intake_fail(intake, STATUS_OOM, "the heap is exhausted");
    free(log->stalls);
    free(log->iterations);
    free(log);
}
