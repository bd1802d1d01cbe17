#include "harness/resolve/spec.h"

#include <ctype.h>
#include <inttypes.h>

#include "harness/base/memory.h"
#include "harness/base/suggest.h"
#include "harness/model/secrets.h"

#define ESCAPED ",:\\"
enum { MAX_SPEC_BYTES = 4096, MAX_HEAP_MULTIPLE = 1000 };

static bool is_escape(const char *at)
{
    return at[0] == '\\' && at[1] && strchr(ESCAPED, at[1]);
}

static void split(struct words *pieces, const char *text, char separator,
                  bool keep_escapes)
{
    char *piece = memory_new(strlen(text) + 1, 1), *end = piece;
    for (const char *at = text;; at++) {
        if (is_escape(at)) {
            if (keep_escapes)
                *end++ = '\\';
            *end++ = *++at;
        } else if (*at && *at != separator) {
            *end++ = *at;
        } else {
            *end = '\0';
            words_add(pieces, "%s", text_trim(piece));
            end = piece;
            if (!*at)
                break;
        }
    }
    free(piece);
}

void spec_split(struct words *pieces, const char *text, char separator)
{
    split(pieces, text, separator, true);
}

bool spec_name_is_path(const char *name)
{
    return strchr(name, '/') || strstr(name, ".so");
}

char *spec_escape(const char *text)
{
    char *escaped = memory_new(2 * strlen(text) + 1, 1), *end = escaped;
    for (; *text; text++) {
        if (strchr(ESCAPED, *text))
            *end++ = '\\';
        *end++ = *text;
    }
    return escaped;
}

void spec_settings_for(struct words *words, const struct spec *spec,
                       uint64_t live_bytes)
{
    words_add_all(words, &spec->settings);
    /* Never 0, which libgc takes for no limit at all. */
    if (spec->heap_multiple > 0 && live_bytes > 0)
        words_add(words, HEAP_KEY "=%.0f",
                  GREATER(spec->heap_multiple * (double)live_bytes, 1));
}

const char *spec_setting(const struct spec *spec, const char *name)
{
    return words_value(&spec->settings, name);
}

static bool parse_name(struct spec *spec, const char *name, struct error *err)
{
    if (!spec->known)
        spec->known = catalog_find(name);
    spec->name = text_copy(name);
    if (spec->known)
        return true;
    if (spec_name_is_path(name)) {
        spec->known = &allocator_by_path;
        spec->library = text_copy(name);
        return true;
    }
    char *names = NULL;
    struct suggestion nearest = {name};
    for (size_t i = 0; catalog[i]; i++) {
        text_append(&names, ", ", "%s", catalog[i]->name);
        suggest_offer(&nearest, catalog[i]->name);
    }
    error_set(err, "unknown allocator '%s'; use %s, or the path of a .so", name,
              names);
    free(names);
    return suggest_in_error(&nearest, err);
}

/* Libraries differ in which of '-' and '_' they use; take either. */
static const struct param *find_setting(const struct param *params,
                                        const char *key)
{
    for (; params && params->name; params++) {
        size_t i = 0;
        while (key[i] && (key[i] == params->name[i] ||
                          (strchr("-_", key[i]) && params->name[i] &&
                           strchr("-_", params->name[i]))))
            i++;
        if (!key[i] && !params->name[i])
            return params;
    }
    return NULL;
}

static bool refuse_setting(const struct spec *spec, const char *key,
                           struct error *err)
{
    char *names = text_copy("as, lib, prefix, worker, env");
    struct suggestion nearest = {key};
    for (const struct param *param = spec->known->settings.params;
         param && param->name; param++) {
        text_append(&names, ", ", "%s", param->name);
        suggest_offer(&nearest, param->name);
    }
    error_set(err, "unknown setting '%s'; the keys are %s", key, names);
    free(names);
    return suggest_in_error(&nearest, err);
}

static bool parse_heap_multiple(struct spec *spec, const char *value,
                                struct error *err)
{
    if (!units_parse_real(value, "x", &spec->heap_multiple, err))
        return error_prefix(err, "heap: ");
    if (spec->heap_multiple <= 0 ||
        spec->heap_multiple > (double)MAX_HEAP_MULTIPLE)
        return error_set(err,
                         "heap: the multiple must be above 0 and at most %dx",
                         MAX_HEAP_MULTIPLE);
    return true;
}

/* The library itself checks these later, when it is probed. */
static bool parse_free_setting(struct spec *spec, char *key, const char *value,
                               struct error *err)
{
    const struct setting_syntax *syntax = &spec->known->settings;
    for (char *at = key; *at; at++) {
        if (*at == '-')
            *at = '_';
        if (!isalnum((unsigned char)*at) && *at != '_')
            return error_set(err, "'%s' is not the name of a setting", key);
    }
    if (syntax->separator && strstr(value, syntax->separator))
        return error_set(err, "the value of %s cannot contain '%s'", key,
                         syntax->separator);
    uint64_t bytes;
    struct error not_a_size;
    /* Those that join their settings read no size suffixes. */
    if (syntax->style == SETTINGS_JOINED &&
        units_parse_bytes(value, &bytes, &not_a_size))
        words_add(&spec->settings, "%s=%" PRIu64, key, bytes);
    else
        words_add(&spec->settings, "%s=%s", key, value);
    return true;
}

static bool parse_setting(struct spec *spec, char *key, const char *value,
                          struct error *err)
{
    const struct setting_syntax *syntax = &spec->known->settings;
    if (spec->known->backend->runs_command && !syntax->params)
        return true;
    if (syntax->complaint)
        return parse_free_setting(spec, key, value, err);
    const struct param *param = find_setting(syntax->params, key);
    if (!param)
        return refuse_setting(spec, key, err);
    memcpy(key, param->name, strlen(key));
    if (strcmp(key, HEAP_KEY) == 0 &&
        tolower((unsigned char)value[strlen(value) - 1]) == 'x')
        return parse_heap_multiple(spec, value, err);
    double fraction;
    struct error no_fraction;
    if (text_equal(key, syntax->fraction_key) &&
        units_parse_real(value, "", &fraction, &no_fraction) &&
        fraction <= (double)param->max) {
        words_add(&spec->settings, "%s=%g", key, fraction);
        return true;
    }
    uint64_t number;
    if (!param_parse(param, value, &number, err))
        return error_prefix(err, "%s: ", key);
    if (param->type == PARAM_TEXT)
        words_add(&spec->settings, "%s=%s", key, value);
    else if (param->type == PARAM_CHOICE)
        words_add(&spec->settings, "%s=%s", key, param->choices[number]);
    else
        words_add(&spec->settings, "%s=%" PRIu64, key, number);
    return true;
}

static void add_repeated(struct spec *spec, const char *key, const char *value)
{
    if (!json_object_get(spec->given, key))
        json_object_set_new(spec->given, key, json_array());
    json_array_append_new(json_object_get(spec->given, key),
                          json_string(value));
}

static bool parse_env(struct spec *spec, const char *assignment,
                      struct error *err)
{
    if (!strchr(assignment, '=') || *assignment == '=')
        return error_set(err, "write env=NAME=VALUE");
    if (text_starts_with(assignment, "LD_PRELOAD="))
        return error_set(err, "name the library with lib=PATH, so that it can "
                              "be proved to serve");
    words_set(&spec->env, assignment);
    char *shown = secrets_hide_variable(secrets_of_process(), assignment);
    add_repeated(spec, "env", shown);
    free(shown);
    return true;
}

/* Where a key that every allocator takes is kept; NULL for any other. */
static char **common_key_slot(struct spec *spec, const char *key)
{
    if (strcmp(key, "as") == 0)
        return &spec->label;
    if (strcmp(key, "lib") == 0)
        return &spec->library;
    if (strcmp(key, "prefix") == 0)
        return &spec->prefix;
    if (strcmp(key, "worker") == 0)
        return &spec->worker;
    if (strcmp(key, "run") == 0 && spec->known->backend->runs_command)
        return &spec->command;
    return NULL;
}

static bool parse_key(struct spec *spec, char *key, struct error *err)
{
    char *value = strchr(key, '=');
    if (!value && strstr(key, ".so"))
        return error_set(err, "expected KEY=VALUE; give a library as lib=%s",
                         key);
    if (!value || value == key || !value[1])
        return error_set(err,
                         "expected KEY=VALUE, not '%s'; write a ':' or ',' "
                         "inside a value as '\\:' or '\\,'",
                         key);
    *value = '\0';
    value = text_trim(value + 1);
    const char *cased = spec->known->settings.cased_prefix;
    if (cased && strncasecmp(key, cased, strlen(cased)) == 0)
        memcpy(text_trim(key), cased, strlen(cased));
    else
        for (char *at = text_trim(key); *at; at++)
            *at = (char)tolower((unsigned char)*at);
    if (strcmp(key, "env") == 0)
        return parse_env(spec, value, err);

    char **slot = common_key_slot(spec, key);
    if (!slot && !parse_setting(spec, key, value, err))
        return false;
    const struct param *param = param_find(spec->known->settings.params, key);
    if (!slot && param && param->repeats) {
        add_repeated(spec, key, value);
        return true;
    }
    if ((slot && *slot) || json_object_get(spec->given, key))
        return error_set(err, "%s is given twice", key);
    if (slot)
        *slot = text_copy(value);
    if (slot != &spec->label)
        json_object_set_new(spec->given, key, json_string(value));
    return true;
}

static bool check_combination(const struct spec *spec, struct error *err)
{
    const struct known_allocator *known = spec->known;
    bool has_fixed_heap = json_object_get(spec->given, HEAP_KEY) != NULL;
    if (known->settings.check &&
        !known->settings.check(&spec->settings, has_fixed_heap, err))
        return false;
    if (known->backend->runs_command && (!spec->command || spec->worker))
        return error_set(err, "name its command, as in %s:run=./my-worker",
                         known->name);
    if (spec->library && !known->backend->takes_library)
        return error_set(err, "%s has no library for lib= to replace",
                         known->name);
    bool has_library = spec->library || known->libraries[0];
    if (spec->prefix && !(known->backend->serves_malloc && has_library))
        return error_set(err, "prefix= applies only to a malloc library");
    return true;
}

static bool check_text(const char *text, struct error *err)
{
    json_t *utf8 = json_string(text);
    bool plain = utf8 != NULL;
    json_decref(utf8);
    for (const char *at = text; *at; at++)
        plain &= !iscntrl((unsigned char)*at);
    if (!*text)
        return error_set(err, "an allocator's name is empty; see gcbench list");
    if (strlen(text) > MAX_SPEC_BYTES)
        return error_set(err, "a SPEC is longer than the limit of %d bytes",
                         MAX_SPEC_BYTES);
    return plain ||
           error_set(err,
                     "a SPEC must be UTF-8 text without control characters");
}

bool spec_parse(struct spec *spec, const char *text, struct error *err)
{
    return spec_parse_as(spec, text, NULL, err);
}

bool spec_parse_as(struct spec *spec, const char *text,
                   const struct known_allocator *declared, struct error *err)
{
    *spec = (struct spec){
        .known = declared, .text = text_copy(text), .given = json_object()};
    if (!check_text(text, err))
        return false;
    spec->public_text = secrets_hide_word(secrets_of_process(), text);
    struct words parts = {0};
    split(&parts, text, ':', false);
    bool ok = parse_name(spec, parts.items[0], err);
    for (size_t i = 0; ok && i < parts.count; i++) {
        char *escaped = spec_escape(parts.items[i]);
        const char *label = spec->label;
        ok = i == 0 || parse_key(spec, parts.items[i], err) ||
             error_prefix(err, "%s: ", spec->public_text);
        if (spec->label == label)
            text_append(&spec->unlabelled, ":", "%s", escaped);
        free(escaped);
    }
    ok = ok && (check_combination(spec, err) ||
                error_prefix(err, "%s: ", spec->public_text));
    if (!spec->label)
        spec->label = text_copy(spec->public_text);
    words_free(&parts);
    return ok;
}

void spec_release(struct spec *spec)
{
    free(spec->text);
    free(spec->public_text);
    free(spec->name);
    free(spec->unlabelled);
    free(spec->label);
    free(spec->library);
    free(spec->prefix);
    free(spec->worker);
    free(spec->command);
    words_free(&spec->env);
    words_free(&spec->settings);
    json_decref(spec->given);
}
