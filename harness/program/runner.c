#include "harness/program/runner.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "allocators/catalog.h"
#include "harness/base/fingerprint.h"
#include "harness/process/collector_events.h"
#include "harness/process/suspend.h"
#include "harness/program/check.h"
#include "harness/program/invocation.h"
#include "harness/program/leak_watch.h"
#include "harness/program/runtime_watch.h"
#include "harness/program/tree.h"
#include "harness/program/validity.h"
#include "harness/resolve/install.h"
#include "harness/resolve/probe.h"

/* Refuses what a SPEC cannot do to a program that is not ours. */
static bool check_spec(const struct allocator *allocator, struct error *err)
{
    const struct spec *spec = &allocator->spec;
    const struct backend *backend = spec->known->backend;
    if (spec->worker || !backend->serves_programs)
        return error_set(err, "it lives in a worker of gcbench's own, and "
                              "cannot serve another program");
    if (*allocator->prefix && !allocator->forwarder)
        return error_set(
            err,
            "this library defines only %smalloc, and cannot replace malloc in "
            "another program; use a build that overrides it",
            allocator->prefix);
    if (spec->heap_multiple > 0)
        return error_set(
            err, "a program's live data is unknown, so give heap= as a size");
    return !backend->program || !backend->program->check ||
           backend->program->check(&spec->settings, err);
}

/* Another library's answer for a block of this one's would be nonsense. */
static bool check_hookable(const struct allocator *allocator, struct error *err)
{
    const char *library = allocator->record.library;
    if (!allocator->preload || !library ||
        allocator->spec.known->backend->collects ||
        file_holds_text(library, "malloc_usable_size") ||
        file_holds_text(library, "__libc_malloc"))
        return true;
    return error_set(err, "this library has no malloc_usable_size, without "
                          "which live bytes cannot be counted");
}

static bool judge_probe(struct probe *probe, struct error *err)
{
    const struct intake *intake = probe->intake;
    probe->outcome.wait_status = intake->command_status;
    const char *output = probe->outcome.output;
    if (strstr(output, "version `GLIBC_") ||
        strstr(output, "Error relocating") ||
        strstr(output, "Error loading shared library"))
        return probe_refuse_with_output(
            "the library is not built for the program's C library; install the "
            "machine's own build of it, or give one as lib=",
            probe, err);
    if (intake->refused)
        return probe_refuse_as_told(probe, err);
    bool exited = probe->outcome.end == PROCESS_ENDED &&
                  WIFEXITED(intake->command_status);
    if (exited && !intake->witnessed)
        return probe_refuse_with_output(
            "nothing can be preloaded into the command, "
            "which may be for another libc or architecture than the allocator",
            probe, err);
    return true;
}

static bool try_in_program(struct allocator *allocator,
                           const struct program *program,
                           const struct run_settings *settings,
                           struct error *err)
{
    struct launch launch;
    struct probe probe;
    invocation_probe(&launch,
                     &(struct measurement){NULL, allocator, settings, program});
    bool ok =
        probe_run(&probe, &launch, settings, err) && judge_probe(&probe, err);
    if (probe.intake->libc)
        text_replace(&allocator->libc_preload, probe.intake->libc);
    if (probe.intake->linked_malloc)
        text_replace(&allocator->displaced, probe.intake->linked_malloc);
    text_replace(&allocator->programs_collector,
                 probe.intake->linked_collector);
    text_replace(&allocator->entries, probe.intake->entries);
    /* A program brings its own collector, which may not be the worker's. */
    if (ok && allocator->spec.known->backend->program)
        probe_learn(allocator, probe.intake);
    intake_free(probe.intake);
    return ok;
}

/* A bundle's malloc may need the C++ library, or a newer glibc than the
 * board's. */
static bool try_for_board(struct allocator *allocator,
                          const struct program *program,
                          const struct run_settings *settings)
{
    const struct spec *spec = &allocator->spec;
    if (!allocator->bundled || !allocator->preload || spec->library)
        return false;
    struct error unused;
    char *folder = install_loadable(allocator->bundled);
    allocator->companions =
        text_format("%s/libstdc++.so.6:%s/libgcc_s.so.1", folder, folder);
    free(folder);
    if (try_in_program(allocator, program, settings, &unused))
        return true;

    /* Without a path, the program's loader looks for the board's own. */
    text_replace(&allocator->companions, NULL);
    text_replace(&allocator->record.library, NULL);
    text_replace(&allocator->record.version, NULL);
    return try_in_program(allocator, program, settings, &unused);
}

/* What a worker said of the C library need not be true of the program's. */
static void forget_libc(struct allocator *allocator)
{
    if (allocator->bundled && !allocator->preload &&
        !allocator->spec.known->backend->program) {
        text_replace(&allocator->record.library, NULL);
        text_replace(&allocator->record.version, NULL);
    }
}

static bool probe_program(struct allocator *allocator,
                          const struct program *program,
                          const struct run_settings *settings,
                          struct error *err)
{
    if (program->runs_as_is)
        return true;
    if (!check_spec(allocator, err) ||
        (settings->is_hooked && !check_hookable(allocator, err)))
        return false;
    if (program->is_on_musl && settings->is_hooked &&
        allocator->spec.known->backend->collects)
        return error_set(
            err, "a collector cannot be watched in a musl program; use exec");
    const struct backend *backend = allocator->spec.known->backend;
    if (backend->runtime && settings->is_hooked)
        return error_set(
            err,
            "the blocks of a runtime's heap cannot be watched; use gcbench "
            "curve to size it, or drop --alloc to watch the program's malloc");
    /* Only a fork can show whether these start the collector. */
    if (backend->runtime || (backend->program && program->is_shell))
        return true;
    forget_libc(allocator);
    struct error first_cause;
    if (try_in_program(allocator, program, settings, &first_cause) ||
        try_for_board(allocator, program, settings))
        return true;
    allocator->is_in_program =
        backend->program &&
        file_holds_text(program->path, backend->program->marker_text);
    if (allocator->is_in_program && settings->is_hooked)
        return error_set(
            err, "the collector is linked statically into the program, where "
                 "its blocks cannot be watched; link it to the shared library, "
                 "or give --alloc=system to watch its malloc alone");
    if (!allocator->is_in_program && !allocator->libc_preload)
        return error_set(err, "%s", first_cause.text);
    return try_in_program(allocator, program, settings, err);
}

struct program_fork {
    struct tree_watch tree;
    struct leak_watch leaks;       /* Only in a soak. */
    struct runtime_watch *runtime; /* Only for one. */
    double *rss_bytes; /* Each reading, if the typical one is wanted. */
    size_t reading_count;
    int64_t start_ns;
};

/* NAME-COLLECTOR.so if there is such a helper, and otherwise NAME.so. */
static struct brief helper_for(const char *name, const char *collector)
{
    struct brief special =
        brief_format("%s-%s.so", name, collector ? collector : "");
    char *path = install_helper(special.text);
    bool exists = access(path, R_OK) == 0;
    free(path);
    return exists ? special : brief_format("%s.so", name);
}

static void launch_fork(struct launch *launch,
                        const struct measurement *measurement,
                        struct fork *fork)
{
    (void)fork;
    struct program_fork *state = memory_new(1, sizeof *state);
    const struct program *program = measurement->program;
    const struct backend *backend = measurement->allocator->spec.known->backend;
    const char *collector = backend->program ? backend->name : NULL;
    struct brief helper =
        measurement->is_trimmed
            ? helper_for("trimmer", collector)
            : helper_for("tracker", collector || program->is_on_musl
                                        ? collector
                                        : program->collector);
    const struct known_allocator *brought =
        program->collector ? catalog_find(program->collector) : NULL;
    state->tree.may_map_twice =
        backend->runtime || (brought && brought->backend->runtime);
    struct hooks hooks = {0};
    if (measurement->ring_fd)
        hooks = (struct hooks){"recorder.so", measurement->ring_fd};
    if (measurement->benchmark->soak_ns) {
        state->leaks.duration_ns = (int64_t)measurement->benchmark->soak_ns;
        state->leaks.breaks_down = measurement->benchmark->reads_typical_rss;
        state->leaks.is_server = measurement->program->steps.load;
        hooks = (struct hooks){helper.text};
    }
    if (measurement->is_trimmed)
        hooks = (struct hooks){helper.text};
    if (backend->runtime) {
        state->runtime = runtime_watch_open(&measurement->allocator->spec);
        hooks.log_path = runtime_watch_path(state->runtime);
    }
    invocation_measure(launch, measurement, hooks);
    launch->state = state;
}

static void note_typical(struct program_fork *state, struct intake *intake,
                         int64_t rss_bytes, int64_t stop_after_ns)
{
    *APPEND(state->rss_bytes, state->reading_count) = (double)rss_bytes;
    if (!state->start_ns)
        state->start_ns = suspend_clock_ns();
    if (suspend_clock_ns() - state->start_ns >= stop_after_ns) {
        intake->part = INTAKE_MEASURED;
        kill(intake->pid, SIGUSR1);
    }
}

static int64_t watch(const struct measurement *measurement,
                     struct launch *launch, struct intake *intake, pid_t pid)
{
    (void)pid;
    struct program_fork *state = launch->state;
    if (state->runtime)
        runtime_watch_read(state->runtime, intake);
    /* What a server does on its way out is no part of its work. */
    if (intake->part == INTAKE_MEASURED)
        tree_stop(&state->tree);
    if (!intake->tree || intake->part == INTAKE_MEASURED)
        return 0;
    int64_t rss_bytes = tree_read(&state->tree, intake->tree, intake->mailbox);
    if (measurement->benchmark->soak_ns)
        return leak_watch_tick(&state->leaks, intake, state->tree.settled,
                               rss_bytes);
    if (!measurement->turn_ns && !measurement->program->steps.load &&
        rss_bytes > 0) {
        intake->looks++;
        intake->looks_awake += family_has_runnable_below(intake->tree);
    }
    if (measurement->benchmark->stop_after_ns &&
        intake->part == INTAKE_MEASURING && rss_bytes > 0)
        note_typical(state, intake, rss_bytes,
                     (int64_t)measurement->benchmark->stop_after_ns);
    return rss_bytes;
}

static void hear(struct launch *launch, struct intake *intake, const char *text)
{
    struct program_fork *state = launch->state;
    if (state->runtime)
        runtime_watch_hear(state->runtime, intake, text);
}

static void settle(const struct measurement *measurement, struct launch *launch,
                   struct intake *intake)
{
    struct program_fork *state = launch->state;
    struct fork *fork = &intake->fork;
    if (state->runtime)
        runtime_watch_finish(state->runtime, intake);
    else
        collector_events_settle(intake, false);
    if (measurement->benchmark->soak_ns)
        leak_watch_finish(&state->leaks, intake);
    /* The kernel knows the peak of the largest process, but not of their sum.
     */
    fork->peak_rss_bytes =
        GREATER(state->tree.maps_twice ? 0 : fork->peak_rss_bytes,
                intake->highest_rss_bytes);
    if (fork->lazy_free_bytes == UNKNOWN && state->tree.has_lazy_free)
        fork->lazy_free_bytes = state->tree.lazy_free_bytes;
    /* A soak names what it could not watch, and judges the rest. */
    if (!measurement->program->runs_as_is && !measurement->benchmark->soak_ns)
        validity_judge_tree(intake, &state->tree);
    if (state->reading_count > 0 && invocation_reads_typical_rss(measurement))
        fork->typical_rss_bytes =
            fork->kept_rss_bytes != UNKNOWN
                ? fork->kept_rss_bytes
                : (int64_t)summary_of(state->rss_bytes, state->reading_count,
                                      0.95)
                      .median;
    free(state->rss_bytes);
    tree_release(&state->tree);
    free(state);
}

const struct runner program_runner = {
    .offers_only_mallocs = true,
    .probe = probe_program,
    .launch = launch_fork,
    .watch = watch,
    .hear = hear,
    .settle = settle,
    .judge = validity_judge,
};
