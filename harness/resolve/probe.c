#include "harness/resolve/probe.h"

#include <sys/wait.h>

#include "harness/base/clock.h"
#include "harness/process/records.h"
#include "harness/resolve/install.h"

#define PROBE_TIMEOUT_NS (20 * SECOND_NS)
enum { MOST_PROBE_ITERATIONS = 1000 };

static void on_record(void *intake, char *line)
{
    records_take(intake, line);
}

static bool on_tick(void *intake, pid_t pid, int64_t now_ns)
{
    (void)pid;
    (void)now_ns;
    return !((const struct intake *)intake)->damaged;
}

/* A short --timeout is meant for forks, and must not fail a mere start. */
static int64_t probe_timeout_ns(const struct run_settings *settings)
{
    int64_t timeout_ns = PROBE_TIMEOUT_NS;
    if (settings->timeout_ns)
        timeout_ns = LESSER(timeout_ns, settings->timeout_ns);
    if (settings->deadline_ns)
        timeout_ns = LESSER(timeout_ns, settings->deadline_ns);
    return GREATER(timeout_ns, SECOND_NS);
}

bool probe_run(struct probe *probe, struct launch *launch,
               const struct run_settings *settings, struct error *err)
{
    probe->intake = intake_new();
    probe->intake->most_iterations = MOST_PROBE_ITERATIONS;
    struct process_request request = {
        .argv = launch->argv.items,
        .env = launch->env.items,
        .cpus = settings->pinned ? &settings->cpus : NULL,
        .timeout_ns = probe_timeout_ns(settings),
        .has_guard = launch->has_guard,
        .context = probe->intake,
        .on_record = on_record,
        .on_tick = on_tick,
    };
    bool started = process_run(&request, &probe->outcome, err);
    launch_release(launch);
    if (started && probe->outcome.end == PROCESS_INTERRUPTED)
        return error_set(err, "interrupted");
    return started;
}

bool probe_refuse_with_output(const char *what, const struct probe *probe,
                              struct error *err)
{
    char *end =
        process_describe_end(probe->outcome.wait_status, probe->outcome.output);
    error_set(err, "%s: %s", what, end);
    free(end);
    return false;
}

bool probe_refuse_as_told(const struct probe *probe, struct error *err)
{
    const char *output = probe->outcome.output;
    const char *loader = strstr(output, "cannot be preloaded (");
    if (loader && strstr(loader, "executable"))
        return error_set(err, "it is a program, not a library; if it is a "
                              "worker, name it as worker:run=PATH");
    if (loader)
        return error_set(
            err, "the library %.*s); is it built for this architecture?",
            (int)strcspn(loader, ")"), loader);
    return error_set(err, "%s", probe->intake->fork.message);
}

static bool check_identity(const struct allocator *allocator,
                           const struct intake *intake,
                           const struct run_settings *settings,
                           struct error *err)
{
    const struct spec *spec = &allocator->spec;
    const struct known_allocator *known = spec->known;
    if (!text_equal(intake->backend, known->backend->says))
        return error_set(err, "%s is a worker for %s", allocator->worker,
                         intake->backend);
    if (intake->sampled != (settings->mode == MODE_SAMPLE))
        return error_set(err, "%s is %sbuilt for sample mode",
                         allocator->worker, intake->sampled ? "" : "not ");
    if (!intake->done || !known->check_family)
        return true;
    return known->check_family(known, spec->name, spec->settings.count > 0,
                               intake->family, err);
}

void probe_learn(struct allocator *allocator, const struct intake *intake)
{
    struct allocator_record *record = &allocator->record;
    const struct allocator_record *heard = &intake->allocator;
    allocator->startup_ns =
        GREATER(allocator->startup_ns, clock_now_ns() - intake->start_ns);
    text_replace(&allocator->family, intake->family);
    text_replace(&record->version, heard->version);
    text_replace(&record->compiler, heard->compiler);
    json_decref(record->effective);
    record->effective = json_incref(heard->effective);

    const struct backend *backend = allocator->spec.known->backend;
    const char *library = heard->library ? heard->library : allocator->preload;
    /* A static worker holds its malloc itself. */
    if (!library && (backend->serves_malloc || backend->brings_libc))
        library = allocator->worker;
    char *real = library ? realpath(library, NULL) : NULL;
    text_replace(&record->library, real ? real : heard->library);
    free(real);
}

bool probe_library(struct allocator *allocator, const char *prefix,
                   const struct run_settings *settings, struct error *err)
{
    free(allocator->prefix);
    allocator->prefix = text_copy(prefix);
    struct probe probe;
    struct launch launch;
    launch_worker(&launch, allocator, settings, NULL);
    bool ok = probe_run(&probe, &launch, settings, err);
    const struct intake *intake = probe.intake;
    if (!intake->backend && install_is_emulated() &&
        settings->wrapper.count == 0)
        ok = error_set(err, "gcbench runs under qemu, so its workers must too; "
                            "add --wrapper=qemu-ARCH");
    else if (ok && intake->refused)
        ok = probe_refuse_as_told(&probe, err);
    else if (ok && intake->backend)
        ok = check_identity(allocator, intake, settings, err);
    else if (ok &&
             (!allocator->preload || (probe.outcome.end == PROCESS_ENDED &&
                                      WIFEXITED(probe.outcome.wait_status))))
        ok = probe_refuse_with_output("the worker did not start", &probe, err);
    if (ok)
        probe_learn(allocator, probe.intake);
    intake_free(probe.intake);
    return ok;
}
