#include "harness/tune/advice.h"

#include "harness/resolve/environment.h"

static void add_step(struct recommendation *recommendation, enum step_kind kind,
                     char *text)
{
    *APPEND(recommendation->steps, recommendation->step_count) =
        (struct step){kind, text};
}

static void add_variable(struct recommendation *recommendation,
                         const char *assignment)
{
    char *quoted = text_shell_quote(assignment);
    add_step(recommendation, STEP_ENV, quoted);
}

static void advise_collector(struct recommendation *recommendation,
                             const struct words *settings)
{
    struct words env = {0};
    environment_for_collector(&env, settings);
    for (size_t i = 0; i < env.count; i++)
        add_variable(recommendation, env.items[i]);
    words_free(&env);
    for (const struct collector_key *key = collector_keys; key->name; key++) {
        const char *value = words_value(settings, key->name);
        if (!value || text_equal(value, key->usual))
            continue;
        if (key->call)
            add_step(recommendation, STEP_CALL, text_copy(key->call));
        if (key->caution)
            add_step(recommendation, STEP_NOTE,
                     text_format("%s: %s", key->name, key->caution));
    }
}

void advice_fill(struct recommendation *recommendation,
                 const struct allocator *allocator, uint64_t live_bytes)
{
    const struct spec *spec = &allocator->spec;
    if (allocator->preload && allocator->record.library) {
        char *preload = text_format("LD_PRELOAD=%s", allocator->record.library);
        if (*allocator->prefix)
            add_step(recommendation, STEP_NOTE,
                     text_format("this build has no plain malloc: link it, and "
                                 "call %smalloc",
                                 allocator->prefix));
        else
            add_variable(recommendation, preload);
        free(preload);
    }
    for (size_t i = 0; i < allocator->env.count; i++)
        add_variable(recommendation, allocator->env.items[i]);
    if (catalog_is_collector(spec->known)) {
        struct words settings = {0};
        spec_settings_for(&settings, spec, live_bytes);
        advise_collector(recommendation, &settings);
        words_free(&settings);
    }
}
