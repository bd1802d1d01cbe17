#include "harness/resolve/launch.h"

#include <inttypes.h>

#include "harness/base/record.h"
#include "harness/process/process.h"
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

void launch_worker(struct launch *launch, const struct allocator *allocator,
                   const struct run_settings *settings)
{
    *launch = (struct launch){0};
    /* A wrapper is the user's own program, and needs their environment. */
    environment_inherit(&launch->env, settings->wrapper.count > 0);
    words_set(&launch->env, "LC_ALL=C");
    words_add_all(&launch->argv, &settings->wrapper);
    if (allocator->bundled)
        add_bundled_loader(&launch->argv, allocator);
    else if (allocator->preload)
        words_add(&launch->env, "LD_PRELOAD=%s", allocator->preload);
    words_add(&launch->argv, "%s", allocator->worker);
    words_add(&launch->argv, "fd=%d", RECORD_FD);
    words_add(&launch->argv, "protocol=%d", RECORD_PROTOCOL);
    words_add(&launch->argv, "prefix=%s", allocator->prefix);
    if (allocator->preload)
        words_add(&launch->argv, "library=%s", allocator->preload);
}

void launch_add_benchmark(struct launch *launch,
                          const struct benchmark *benchmark,
                          const struct allocator *allocator,
                          const struct run_settings *settings,
                          int64_t jitter_bytes)
{
    struct words *argv = &launch->argv;
    words_add(argv, "family=%s", allocator->family ? allocator->family : "");
    words_add(argv, "workload=%s", benchmark->workload->name);
    words_add(argv, "revision=%u", benchmark->workload->revision);
    for (const struct param *param = benchmark->workload->params; param->name;
         param++)
        words_add(argv, "%s=%" PRIu64, param->name,
                  param_get(param, &benchmark->config));
    words_add(argv, "teams=%" PRIu64, benchmark->threads);
    words_add(argv, "seed=%" PRIu64, settings->seed);
    words_add(argv, "warmup=%" PRIu64, benchmark->warmup);
    words_add(argv, "iterations=%" PRIu64, benchmark->iterations);
    words_add(argv, "warmup-ns=%" PRIu64, benchmark->warmup_ns);
    words_add(argv, "iteration-ns=%" PRIu64, benchmark->iteration_ns);
    words_add(argv, "jitter-bytes=%" PRId64, jitter_bytes);
    words_add(argv, "soak-ns=%" PRIu64, benchmark->soak_ns);
    words_add(argv, "counters=%d", settings->counters);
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
