#include "harness/resolve/runtime.h"

#include <unistd.h>

#include "harness/resolve/install.h"
#include "harness/resolve/probe.h"

static void warn_of_inherited(struct allocator *allocator,
                              const struct runtime_support *runtime)
{
    for (size_t i = 0;
         i < COUNT_OF(runtime->inherited) && runtime->inherited[i]; i++) {
        const char *value = getenv(runtime->inherited[i]);
        if (value && *value)
            words_add(&allocator->doubts,
                      "%s was ignored; to apply a flag, give it as option=",
                      runtime->inherited[i]);
    }
}

static bool judge_probe(const struct allocator *allocator,
                        const struct probe *probe, struct error *err)
{
    const struct intake *intake = probe->intake;
    if (intake->fork.message)
        return probe_refuse_as_told(probe, err);
    if (!intake->done)
        return probe_refuse_with_output(
            "the runtime does not start with these settings", probe, err);
    return text_equal(intake->backend, allocator->spec.known->backend->says) ||
           error_set(err, "%s is another runtime: %s",
                     allocator->command.items[0], intake->backend);
}

/* A program brings its own runtime, so only its forks can try the settings. */
static bool check_for_program(const struct spec *spec, struct error *err)
{
    const struct runtime_support *runtime = spec->known->backend->runtime;
    char *named = runtime->program(&spec->settings),
         *usual = runtime->program(&(struct words){0});
    bool ok =
        text_equal(named, usual) ||
        (strchr(named, '/') && access(named, X_OK) == 0) ||
        error_set(err, "cannot run %s; give the path of a runtime's folder",
                  named);
    free(named);
    free(usual);
    return ok;
}

bool runtime_bind(struct allocator *allocator,
                  const struct run_settings *settings, struct error *err)
{
    const struct spec *spec = &allocator->spec;
    const struct runtime_support *runtime = spec->known->backend->runtime;
    if (settings->mode == MODE_SAMPLE)
        return error_set(
            err,
            "a runtime cannot time single allocations; drop --mode=sample");
    allocator->prefix = text_copy("");
    if (settings->measures_programs)
        return check_for_program(spec, err);
    allocator->worker = spec->worker ? install_user_file(spec->worker)
                                     : install_helper(runtime->code_file);
    if (access(allocator->worker, R_OK) != 0)
        return error_set(err, "its worker, %s, is missing; %s",
                         allocator->worker, spec->known->remedy);
    char *program = runtime->program(&spec->settings);
    words_add(&allocator->command, "%s", program);
    free(program);

    struct probe probe;
    struct launch launch;
    launch_worker(&launch, allocator, settings, NULL);
    bool ok = probe_run(&probe, &launch, settings, err);
    if (!ok) {
        struct error cause = *err;
        error_set(err, "%s; %s", cause.text, runtime->if_absent);
    }
    ok = ok && judge_probe(allocator, &probe, err);
    if (ok) {
        probe_learn(allocator, probe.intake);
        warn_of_inherited(allocator, runtime);
    }
    intake_free(probe.intake);
    return ok;
}
