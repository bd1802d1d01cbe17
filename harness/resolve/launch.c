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

void launch_worker(struct launch *launch, const struct allocator *allocator,
                   const struct run_settings *settings)
{
    *launch = (struct launch){0};
    /* These are the user's own programs, and need their environment. */
    environment_inherit(&launch->env,
                        settings->wrapper.count > 0 || allocator->spec.command);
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
    words_add(&launch->argv, "fd=%d", RECORD_FD);
    words_add(&launch->argv, "protocol=%d", RECORD_PROTOCOL);
    words_add(&launch->argv, "prefix=%s", allocator->prefix);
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
