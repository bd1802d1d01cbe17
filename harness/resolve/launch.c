#include "harness/resolve/launch.h"

#include "harness/base/record.h"
#include "harness/resolve/environment.h"
#include "harness/resolve/install.h"

static void add_bundled_loader(struct words *argv,
                               const struct allocator *allocator)
{
    char *libraries = install_loadable(allocator->bundled);
    words_add(argv, "%s/ld.so", allocator->bundled);
    words_add(argv, "--library-path");
    words_add(argv, "%s", libraries);
    free(libraries);
    if (allocator->preload) {
        words_add(argv, "--preload");
        words_add(argv, "%s", allocator->preload);
    }
}

static void clear_inherited(struct words *env,
                            const struct runtime_support *runtime)
{
    struct words kept = {0};
    for (size_t i = 0; i < env->count; i++) {
        bool is_cleared = false;
        for (size_t j = 0;
             j < COUNT_OF(runtime->inherited) && runtime->inherited[j]; j++)
            is_cleared |= words_value(&(struct words){&env->items[i], 1},
                                      runtime->inherited[j]) != NULL;
        if (!is_cleared)
            words_add(&kept, "%s", env->items[i]);
    }
    words_free(env);
    *env = kept;
}

static void add_runtime(struct launch *launch,
                        const struct allocator *allocator,
                        const struct run_settings *settings,
                        const struct benchmark *benchmark)
{
    const struct runtime_support *runtime =
        allocator->spec.known->backend->runtime;
    struct words all = {0}, given = {0};
    spec_settings_for(&all, &allocator->spec,
                      benchmark ? benchmark->live_bytes : 0);
    /* A heap that is too small is for a fork to find, not a reason to refuse.
     */
    for (size_t i = 0; i < all.count; i++)
        if (benchmark || !text_starts_with(all.items[i], HEAP_KEY "="))
            words_add(&given, "%s", all.items[i]);
    struct runtime_request request = {
        &given, benchmark ? benchmark->live_bytes : 0,
        settings->available_bytes, benchmark && benchmark->soak_ns > 0};
    runtime->add_own_flags(&launch->argv, &request);
    runtime->add_flags(&launch->argv, &request);
    words_free(&all);
    words_free(&given);

    char *code = install_loadable(allocator->worker);
    words_add(&launch->argv, "-cp");
    words_add(&launch->argv, "%s", code);
    words_add(&launch->argv, "gcbench.Main");
    free(code);
    clear_inherited(&launch->env, runtime);
    words_set(&launch->env, "LC_ALL=C.UTF-8"); /* For the names of files. */
}

void launch_worker(struct launch *launch, const struct allocator *allocator,
                   const struct run_settings *settings,
                   const struct benchmark *benchmark)
{
    *launch = (struct launch){0};
    /* These are the user's own programs, and need their environment. */
    environment_inherit(&launch->env, settings->wrapper.count > 0 ||
                                          allocator->command.count > 0);
    words_set(&launch->env, "LC_ALL=C");
    words_add_all(&launch->argv, &settings->wrapper);
    if (allocator->bundled)
        add_bundled_loader(&launch->argv, allocator);
    else if (allocator->preload)
        words_add(&launch->env, "LD_PRELOAD=%s", allocator->preload);
    if (allocator->command.count > 0)
        words_add_all(&launch->argv, &allocator->command);
    else
        words_add(&launch->argv, "%s", allocator->worker);
    if (allocator->spec.known->backend->runtime)
        add_runtime(launch, allocator, settings, benchmark);
    words_add(&launch->argv, "fd=%d", RECORD_FD);
    words_add(&launch->argv, "protocol=%d", RECORD_PROTOCOL);
    words_add(&launch->argv, "prefix=%s", allocator->prefix);
    if (settings->checks_contract)
        words_add(&launch->argv, "may-misalign=1");
    if (allocator->preload)
        words_add(&launch->argv, "library=%s", allocator->preload);
}

void launch_add_settings(struct launch *launch,
                         const struct allocator *allocator, uint64_t live_bytes)
{
    for (size_t i = 0; i < allocator->env.count; i++)
        words_set(&launch->env, allocator->env.items[i]);
    words_add(&launch->argv, "--");
    spec_settings_for(&launch->argv, &allocator->spec, live_bytes);
}

void launch_release(struct launch *launch)
{
    words_free(&launch->argv);
    words_free(&launch->env);
}
