#include "harness/resolve/environment.h"

#include <ctype.h>
#include <unistd.h>

static bool is_preload(const char *assignment)
{
    return text_starts_with(assignment, "LD_PRELOAD=");
}

void environment_inherit(struct words *env, bool everything)
{
    for (char **item = environ; *item; item++) {
        bool needed = text_starts_with(*item, "LD_LIBRARY_PATH=");
        if (needed ||
            (everything && !is_preload(*item) && !catalog_reader_of(*item)))
            words_add(env, "%s", *item);
    }
}

static char *upper_name(char *assignment)
{
    for (char *at = assignment; *at && *at != '='; at++)
        *at = (char)toupper((unsigned char)*at);
    return assignment;
}

static void add_settings(struct words *env, const struct spec *spec,
                         const char *prefix)
{
    const struct setting_syntax *syntax = &spec->known->settings;
    char *joined = NULL;
    for (size_t i = 0; i < spec->settings.count; i++) {
        const char *setting = spec->settings.items[i];
        int name_length = (int)strcspn(setting, "=");
        if (syntax->style == SETTINGS_VARIABLES) {
            words_add(env, "%s%s", syntax->variable, setting);
            upper_name(env->items[env->count - 1]);
        } else if (syntax->style == SETTINGS_JOINED) {
            text_append(&joined, syntax->separator, "%s%.*s%s%s",
                        syntax->key_prefix, name_length, setting,
                        syntax->assign, setting + name_length + 1);
        }
    }
    if (joined) {
        /* A jemalloc with prefixed names reads a prefixed variable. */
        words_add(env, "%s%s=%s%s", prefix, syntax->variable, syntax->preamble,
                  joined);
        upper_name(env->items[env->count - 1]);
    }
    free(joined);
}

bool environment_add_spec(struct words *env, const struct spec *spec,
                          const char *prefix, struct error *err)
{
    struct words own = {0};
    add_settings(&own, spec, prefix);
    bool ok = true;
    for (size_t i = 0; ok && i < spec->env.count; i++) {
        size_t count = own.count;
        words_set(&own, spec->env.items[i]);
        if (own.count == count)
            ok = error_set(err,
                           "env=%s would replace the SPEC's other settings; "
                           "use one or the other",
                           spec->env.items[i]);
    }
    for (size_t i = 0; i < own.count; i++)
        words_set(env, own.items[i]);
    words_free(&own);
    return ok;
}

void environment_warn_ignored(struct result *result)
{
    char *advice = NULL;
    for (char **item = environ; *item; item++) {
        const struct known_allocator *reader = catalog_reader_of(*item);
        const char *value = strchr(*item, '=');
        if (!value || !value[1] || !(reader || is_preload(*item)))
            continue;
        char *escaped = spec_escape(reader ? *item : value + 1);
        char *spec = reader ? text_format("%s:env=%s", reader->name, escaped)
                            : text_copy(escaped);
        /* Only the loader can find a library by its name alone. */
        for (size_t i = 0; !reader && catalog[i]; i++)
            for (size_t j = 0; j < COUNT_OF(catalog[i]->libraries); j++)
                if (text_equal(catalog[i]->libraries[j], value + 1))
                    text_replace(&spec, catalog[i]->name);
        char *quoted = text_shell_quote(spec);
        text_append(&advice, ", ", "%.*s (to apply it, use --alloc=%s)",
                    (int)(value - *item), *item, quoted);
        free(escaped);
        free(spec);
        free(quoted);
    }
    if (advice)
        result_warn(result, "environment", "ignored from the environment: %s",
                    advice);
    free(advice);
}
