#include "harness/resolve/acceptance.h"

#include <ctype.h>

#include "allocators/catalog.h"
#include "harness/base/suggest.h"
#include "harness/resolve/probe.h"
#include "harness/resolve/variables.h"

/* From the lines "option 'NAME': VALUE". */
static json_t *read_listing(const char *output)
{
    static const char opening[] = "option '";
    json_t *listed = json_object();
    for (const char *at = output; (at = strstr(at, opening));) {
        at += strlen(opening);
        char *name = text_format("%.*s", (int)strcspn(at, "\n"), at);
        char *value = strstr(name, "': ");
        if (value && !text_starts_with(name, "deprecated_")) {
            *value = '\0';
            json_object_set_new(listed, name,
                                shape_json_text(text_trim(value + 3)));
        }
        free(name);
    }
    return listed;
}

static bool refuse_unlisted(const char *name, json_t *listed, struct error *err)
{
    char *names = NULL;
    struct suggestion nearest = {name};
    const char *key;
    json_t *value;
    json_object_foreach (listed, key, value) {
        text_append(&names, ", ", "%s", key);
        suggest_offer(&nearest, key);
    }
    error_set(err, "unknown setting '%s'; this version has %s", name,
              names ? names : "none");
    free(names);
    return suggest_in_error(&nearest, err);
}

/* By now each key is a variable too. */
static bool check_listing(const struct allocator *allocator,
                          struct probe *probe, struct error *err)
{
    const struct known_allocator *owner = variables_owner(allocator);
    struct allocator_record *record = &probe->intake->allocator;
    json_t *listed = read_listing(probe->outcome.output);
    if (!record->effective)
        record->effective = json_object();

    bool ok = true;
    for (size_t i = 0; ok && i < allocator->env.count; i++) {
        if (catalog_reader_of(allocator->env.items[i]) != owner)
            continue;
        char *name = text_copy(allocator->env.items[i] +
                               strlen(owner->settings.variable));
        name[strcspn(name, "=")] = '\0';
        for (char *at = name; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        if (json_object_set(record->effective, name,
                            json_object_get(listed, name)) != 0)
            ok = refuse_unlisted(name, listed, err);
        free(name);
    }
    json_decref(listed);
    return ok;
}

static bool is_complaint(const struct setting_syntax *syntax, const char *line)
{
    for (size_t i = 0; i < COUNT_OF(syntax->remarks); i++)
        if (syntax->remarks[i] && strstr(line, syntax->remarks[i]))
            return false;
    return syntax->complaint && strstr(line, syntax->complaint);
}

static bool check_complaints(const struct setting_syntax *syntax,
                             const char *output, struct error *err)
{
    struct words lines = {0};
    words_split(&lines, output, "\n");
    size_t at = 0;
    while (at < lines.count && !is_complaint(syntax, lines.items[at]))
        at++;
    bool ok = at == lines.count;
    if (!ok) {
        const char *line = strstr(lines.items[at], syntax->complaint);
        /* A line that ends in a colon introduces the next. */
        bool continues = at + 1 < lines.count && line[strlen(line) - 1] == ':';
        error_set(err,
                  "the library rejects a setting; check its name and value: "
                  "%.200s %.200s",
                  line, continues ? lines.items[at + 1] : "");
        text_trim(err->text);
    }
    words_free(&lines);
    return ok;
}

static bool is_integer(const char *text)
{
    text += *text == '-';
    return *text && !text[strspn(text, "0123456789")];
}

/* Only like with like: libraries spell sizes and switches in their own ways. */
static bool differs(const char *asked, const char *used)
{
    if (is_integer(asked) && is_integer(used))
        return strtoll(asked, NULL, 10) != strtoll(used, NULL, 10);
    return isalpha((unsigned char)*asked) && isalpha((unsigned char)*used) &&
           strcasecmp(asked, used) != 0;
}

bool acceptance_check_effective(const struct spec *spec, json_t *effective,
                                struct error *err)
{
    const char *key;
    json_t *value;
    json_object_foreach (effective, key, value) {
        const char *asked = spec_setting(spec, key),
                   *used = json_string_value(value);
        if (asked && used && differs(asked, used))
            return error_set(err,
                             "%s=%s was asked for, but the library uses %s "
                             "here; ask for that, or leave it out",
                             key, asked, used);
    }
    return true;
}

bool acceptance_check_version(const struct known_allocator *known,
                              const char *version, const char *variable,
                              struct error *err)
{
    for (const struct setting_span *span = known->spans;
         version && span < known->spans + COUNT_OF(known->spans) && span->key;
         span++) {
        const char *at =
            strcasestr(variable, brief_format("%s=", span->key).text);
        if (!at || (span->above &&
                    strtoull(strchr(at, '=') + 1, NULL, 0) <= span->above))
            continue;
        if ((span->since && strverscmp(version, span->since) < 0) ||
            (span->until && strverscmp(version, span->until) >= 0))
            return error_set(
                err,
                "version %s ignores %s%s, which needs one %s %s; leave it out",
                version, span->key,
                span->above
                    ? brief_format(" above %s",
                                   units_count((int64_t)span->above).text)
                          .text
                    : "",
                span->since ? "from" : "before",
                span->since ? span->since : span->until);
    }
    return true;
}

bool acceptance_check(struct allocator *allocator,
                      const struct run_settings *settings, struct error *err)
{
    if (!variables_check(allocator, err))
        return false;
    const struct known_allocator *owner = variables_owner(allocator);
    bool has_settings = allocator->spec.settings.count > 0;
    for (size_t i = 0; i < allocator->env.count; i++) {
        has_settings |= catalog_reader_of(allocator->env.items[i]) == owner;
        if (!acceptance_check_version(owner, allocator->record.version,
                                      allocator->env.items[i], err))
            return false;
    }
    /* A runtime had its settings at its first start. */
    if (!has_settings || owner->backend->runtime)
        return true;

    struct probe probe;
    struct launch launch;
    launch_worker(&launch, allocator, settings, NULL);
    launch_add_settings(&launch, allocator, 0);
    const char *listing = owner->settings.listing_variable;
    if (listing)
        words_set(&launch.env, listing);
    bool ok = probe_run(&probe, &launch, settings, err) &&
              (!probe.intake->refused || probe_refuse_as_told(&probe, err)) &&
              check_complaints(&owner->settings, probe.outcome.output, err) &&
              (!listing || check_listing(allocator, &probe, err));
    if (ok && probe.intake->done) {
        probe_learn(allocator, probe.intake);
        ok = acceptance_check_effective(&allocator->spec,
                                        allocator->record.effective, err);
    }
    intake_free(probe.intake);
    return ok;
}
