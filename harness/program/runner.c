#include "harness/program/runner.h"

#include <inttypes.h>
#include <sys/wait.h>

#include "harness/process/resident.h"
#include "harness/resolve/environment.h"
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
    if (*allocator->prefix)
        return error_set(
            err,
            "this library defines only %smalloc, and cannot replace malloc in "
            "another program; use a build that overrides it",
            allocator->prefix);
    if (spec->heap_multiple > 0)
        return error_set(
            err, "a program's live data is unknown, so give heap= as a size");
    return !backend->program || backend->program->check(&spec->settings, err);
}

static void add_variables(struct words *argv, const struct allocator *allocator)
{
    const struct backend *backend = allocator->spec.known->backend;
    char *helper = install_helper("witness.so"),
         *witness = install_loadable(helper);
    char *library = NULL;
    if (allocator->preload)
        library = install_loadable(allocator->record.library
                                       ? allocator->record.library
                                       : allocator->preload);
    words_add(argv, "LD_PRELOAD=%s%s%s", witness, library ? ":" : "",
              library ? library : "");
    if (backend->program) {
        words_add(argv, "GCBENCH_EXPECT=%s", backend->name);
        backend->program->add_variables(argv, &allocator->spec.settings);
    } else {
        words_add(argv, "GCBENCH_EXPECT=%s", library ? library : "libc");
    }
    words_add_all(argv, &allocator->env);
    free(helper);
    free(witness);
    free(library);
}

/* With no `benchmark`, the program only says which library serves it, and ends
 * before its main. */
static void launch_program(struct launch *launch,
                           const struct allocator *allocator,
                           const struct run_settings *settings,
                           const struct benchmark *benchmark)
{
    *launch = (struct launch){.input = settings->input, .drop_stdout = true};
    environment_inherit(&launch->env, true);
    char *launcher = install_helper("launcher");
    words_add_all(&launch->argv, &settings->wrapper);
    words_add(&launch->argv, "%s", launcher);
    words_add(&launch->argv, "%" PRIu64, benchmark ? benchmark->warmup : 0);
    words_add(&launch->argv, "%" PRIu64, benchmark ? benchmark->iterations : 1);
    add_variables(&launch->argv, allocator);
    if (!benchmark)
        words_add(&launch->argv, "GCBENCH_PROBE=1");
    words_add(&launch->argv, "--");
    words_add_all(&launch->argv, settings->command);
    free(launcher);
}

static bool judge_probe(struct probe *probe, struct error *err)
{
    const struct intake *intake = probe->intake;
    probe->outcome.wait_status = intake->command_status;
    if (intake->refused)
        return probe_refuse_as_told(probe, err);
    bool exited = probe->outcome.end == PROCESS_ENDED &&
                  WIFEXITED(intake->command_status);
    if (exited && !intake->witnessed)
        return probe_refuse_with_output(
            "nothing can be preloaded into the command, "
            "which may be for another libc or architecture",
            probe, err);
    return true;
}

static bool probe_program(struct allocator *allocator,
                          const struct run_settings *settings,
                          struct error *err)
{
    if (!check_spec(allocator, err))
        return false;
    struct launch launch;
    struct probe probe;
    launch_program(&launch, allocator, settings, NULL);
    bool ok =
        probe_run(&probe, &launch, settings, err) && judge_probe(&probe, err);
    /* A program brings its own collector, which may not be the worker's. */
    if (ok && allocator->spec.known->backend->program)
        probe_learn(allocator, probe.intake);
    intake_free(probe.intake);
    return ok;
}

static void launch_fork(struct launch *launch,
                        const struct measurement *measurement,
                        struct fork *fork)
{
    (void)fork;
    launch_program(launch, measurement->allocator, measurement->settings,
                   measurement->benchmark);
}

/* Between fork and exec a process counts twice, so believe the lower of two
 * readings. */
static int64_t read_memory(const struct measurement *measurement, pid_t pid,
                           int64_t *last_sum_bytes)
{
    (void)measurement;
    int64_t earlier_bytes = *last_sum_bytes;
    *last_sum_bytes = resident_bytes_below(pid);
    return LESSER(earlier_bytes, *last_sum_bytes);
}

/* The kernel knows the peak of the largest process, but not of their sum. */
static void settle_memory(const struct measurement *measurement,
                          struct intake *intake)
{
    (void)measurement;
    intake->fork.peak_rss_bytes =
        GREATER(intake->fork.peak_rss_bytes, intake->highest_rss_bytes);
}

static void judge(struct intake *intake)
{
    if (!intake->witnessed)
        intake_fail(intake, STATUS_INVALID,
                    "no process of the command proved which library served it");
}

const struct runner program_runner = {
    .offers_only_mallocs = true,
    .probe = probe_program,
    .launch = launch_fork,
    .read_memory = read_memory,
    .settle_memory = settle_memory,
    .judge = judge,
};
