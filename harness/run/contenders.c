#include "harness/run/contenders.h"

#include <strings.h>
#include <unistd.h>

#include "harness/base/fingerprint.h"
#include "harness/resolve/find.h"
#include "harness/run/runner.h"

static void note_files(struct allocator *allocator,
                       const struct program *program)
{
    const char *library = allocator->record.library;
    struct brief digest = digest_of_file(library ? library : "");
    if (*digest.text)
        allocator->record.digest = text_copy(digest.text);
    allocator_rely_on(allocator, library);
    /* Those steps may be there to make them afresh. */
    if (!program) {
        allocator_rely_on(allocator, allocator->worker);
    } else if (!program->steps.prepare && !program->steps.conclude) {
        allocator_rely_on(allocator, program->path);
        allocator_rely_on(allocator, program->input);
    }
}

struct contender *contender_open(const char *spec, struct program *program,
                                 const struct run_settings *settings,
                                 struct error *err)
{
    struct allocator *allocator =
        allocator_find(spec, program && program->is_on_musl, settings, err);
    if (!allocator)
        return NULL;
    if (!settings->runner->probe(allocator, program, settings, err)) {
        error_prefix(err, "%s: ", allocator->spec.public_text);
        allocator_free(allocator);
        return NULL;
    }
    note_files(allocator, program);
    struct contender *contender = memory_new(1, sizeof *contender);
    *contender = (struct contender){text_copy(allocator->record.label),
                                    allocator, program};
    if (allocator->programs_collector && program)
        text_replace(&program->collector, allocator->programs_collector);
    if (allocator->displaced && program && !program->linked_malloc) {
        program->linked_malloc = realpath(allocator->displaced, NULL);
        text_replace(&program->libc_preload, allocator->libc_preload);
    }
    return contender;
}

void contender_free(struct contender *contender)
{
    if (!contender)
        return;
    allocator_free(contender->allocator);
    free(contender->label);
    free(contender);
}

/* libx.so.4 for libx.so.4.5.10, if that is the same file: an upgrade removes
 * the longer name, and the loader then goes on without it. The caller frees it.
 */
static char *lasting_path(const char *path)
{
    const char *version = strstr(text_file_name(path), ".so.");
    const char *end = version ? strchr(version + strlen(".so."), '.') : NULL;
    char *shorter = text_format("%.*s", end ? (int)(end - path) : 0, path);
    if (!end || !stamp_equal(stamp_of(shorter), stamp_of(path)))
        text_replace(&shorter, path);
    return shorter;
}

/* NULL if variables alone cannot put it into a program, or one of them is
 * hidden. */
static json_t *environment_of(const struct contender *contender)
{
    const struct allocator *allocator = contender->allocator;
    const struct program *program = contender->program;
    const char *preload = allocator->preload ? allocator->record.library
                          : program          ? program->libc_preload
                                             : NULL;
    const struct backend *backend = allocator->spec.known->backend;
    char *home = backend->runtime
                     ? runtime_home(backend->runtime, &allocator->spec.settings)
                     : NULL;
    bool needs_other_runtime = home;
    free(home);
    if (!backend->serves_programs || needs_other_runtime ||
        !(backend->serves_malloc || (backend->program && program)) ||
        allocator_is_foreign(allocator) ||
        (allocator->prefix && *allocator->prefix) ||
        (allocator->preload && !preload) || (preload && strchr(preload, ' ')))
        return NULL;
    json_t *variables = json_object();
    if (preload && !(program && text_equal(preload, program->linked_malloc))) {
        char *path = lasting_path(preload);
        json_object_set_new(variables, "LD_PRELOAD", shape_json_text(path));
        free(path);
    }
    for (size_t i = 0; i < allocator->env.count; i++) {
        if (!catalog_reader_of(allocator->env.items[i])) {
            json_decref(variables);
            return NULL;
        }
    }
    struct words assignments = {0};
    if (backend->program)
        backend->program->add_variables(&assignments,
                                        &allocator->spec.settings);
    words_add_all(&assignments, &allocator->env);
    for (size_t i = 0; i < assignments.count; i++) {
        const char *assignment = assignments.items[i],
                   *equals = strchr(assignment, '=');
        json_object_set_new(
            variables,
            brief_format("%.*s", (int)(equals - assignment), assignment).text,
            shape_json_text(equals + 1));
    }
    words_free(&assignments);
    return variables;
}

static const char *users_preload(void)
{
    const char *preload = getenv("LD_PRELOAD");
    return preload && *preload ? preload : NULL;
}

static bool is_users_setting(const char *assignment,
                             const struct known_allocator *known)
{
    return catalog_reader_of(assignment) == known && strchr(assignment, '=')[1];
}

/* Whether the user's own environment gives a program just these variables. */
static bool is_users_environment(json_t *variables,
                                 const struct known_allocator *known)
{
    const char *own = users_preload(),
               *path =
                   json_string_value(json_object_get(variables, "LD_PRELOAD"));
    size_t matched = own && path;
    bool is_same = !own || !path
                       ? own == path
                       : text_equal(own, text_file_name(path)) ||
                             stamp_equal(stamp_of(own), stamp_of(path));
    for (char **item = environ; *item; item++) {
        if (!is_users_setting(*item, known))
            continue;
        size_t length = strcspn(*item, "=");
        is_same &= text_equal(
            json_string_value(json_object_get(
                variables, brief_format("%.*s", (int)length, *item).text)),
            *item + length + 1);
        matched++;
    }
    return is_same && matched == json_object_size(variables);
}

void contender_describe_use(const struct contender *contender,
                            struct bench_case *bench)
{
    const struct program *program = contender->program;
    json_decref(bench->allocator.environment);
    bench->allocator.environment = environment_of(contender);
    bench->in_use =
        bench->allocator.environment && program && !program->label &&
                !program->sets_preload &&
                is_users_environment(bench->allocator.environment,
                                     contender_spec(contender)->known)
            ? MAYBE_YES
            : MAYBE_UNKNOWN;
}

static bool is_file_of(const struct known_allocator *known, const char *path)
{
    const char *name =
        known->libraries[0] ? text_file_name(known->libraries[0]) : "";
    size_t stem = strcspn(name, ".*");
    return stem > 0 && strncmp(text_file_name(path), name, stem) == 0;
}

/* No probe can see one that is linked statically. */
static void find_static_collector(struct program *program)
{
    for (size_t i = 0; catalog[i] && !program->collector && program->path &&
                       !program->is_shell;
         i++) {
        const struct program_support *support = catalog[i]->backend->program;
        if (support && support->marker_text &&
            file_holds_text(program->path, support->marker_text))
            program->collector = text_copy(catalog[i]->backend->name);
    }
}

const struct known_allocator *
contender_collector_of(const struct program *program)
{
    return program && program->collector ? catalog_find(program->collector)
                                         : NULL;
}

char *contender_own_spec(struct program *program,
                         const struct run_settings *settings)
{
    struct error unknown;
    bool runs_as_is = program->runs_as_is;
    program->runs_as_is = false;
    struct contender *system =
        contender_open(catalog[0]->name, program, settings, &unknown);
    program->runs_as_is = runs_as_is;
    bool is_served = system;
    contender_free(system);
    find_static_collector(program);
    if (!program->linked_malloc)
        return is_served ? text_copy(catalog[0]->name) : NULL;
    char *path = spec_escape(program->linked_malloc);
    for (size_t i = 0; catalog[i]; i++) {
        if (!is_file_of(catalog[i], program->linked_malloc))
            continue;
        struct allocator *usual = allocator_find(
            catalog[i]->name, program->is_on_musl, settings, &unknown);
        bool is_usual =
            usual && text_equal(usual->record.library, program->linked_malloc);
        char *spec = is_usual
                         ? text_copy(catalog[i]->name)
                         : text_format("%s:lib=%s", catalog[i]->name, path);
        allocator_free(usual);
        free(path);
        return spec;
    }
    return path;
}

char *contender_today_spec(struct program *program,
                           const struct run_settings *settings,
                           struct error *err)
{
    if (program->sets_preload) {
        error_set(err,
                  "the command may set LD_PRELOAD, so the malloc that it uses "
                  "is not known; name that with --alloc");
        return NULL;
    }
    const char *preload = users_preload();
    char *spec = contender_own_spec(program, settings);
    const struct known_allocator *collector = contender_collector_of(program);
    if (collector && !collector->backend->runtime && !program->is_on_musl)
        text_replace(&spec, collector->name);
    if (!spec)
        spec = text_copy(catalog[0]->name);
    for (size_t i = 0; preload && catalog[i]; i++) {
        if (!is_file_of(catalog[i], preload) || strpbrk(preload, ": "))
            continue;
        char *path = spec_escape(preload);
        text_replace(&spec, catalog[i]->name);
        if (strchr(preload, '/'))
            text_append(&spec, ":", "lib=%s", path);
        free(path);
        preload = NULL;
    }
    if (preload) {
        error_set(
            err, "LD_PRELOAD is set, and not to one malloc that gcbench knows; "
                 "name the program's malloc with --alloc");
        free(spec);
        return NULL;
    }
    const struct known_allocator *known =
        catalog_find(brief_format("%.*s", (int)strcspn(spec, ":"), spec).text);
    for (char **item = environ; known && *item; item++) {
        char *escaped = spec_escape(*item);
        if (is_users_setting(*item, known))
            text_append(&spec, ":", "env=%s", escaped);
        free(escaped);
    }
    return spec;
}

static bool open_own(struct contenders *list, struct program *program,
                     const struct run_settings *settings, struct error *err)
{
    char *spec = contender_own_spec(program, settings);
    struct contender *own =
        contender_open(spec ? spec : catalog[0]->name, program, settings, err);
    if (own && !spec) {
        struct allocator_record *record = &own->allocator->record;
        text_replace(&record->label, "its own");
        text_replace(&record->name, "own");
        text_replace(&record->version, NULL);
        text_replace(&record->library, NULL);
        text_replace(&record->digest, NULL);
    }
    free(spec);
    if (own)
        *APPEND(list->items, list->count) = own;
    return own;
}

/* Whether "all" stands for it. */
static bool is_offered(const struct backend *backend,
                       const struct run_settings *settings, bool with_reference)
{
    bool only_mallocs = settings->runner->offers_only_mallocs ||
                        settings->replays_trace || settings->checks_contract;
    if (backend->only_by_name)
        return false;
    if (backend->is_reference)
        return with_reference && !only_mallocs;
    return !(backend->collects && only_mallocs);
}

static bool has_label(const struct contenders *list, const char *label)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i]->label, label) == 0)
            return true;
    return false;
}

static bool open_installed(struct contenders *list, struct program *program,
                           const struct run_settings *settings,
                           bool with_reference, struct error *err)
{
    for (size_t i = 0; catalog[i]; i++) {
        const struct known_allocator *known = catalog[i];
        /* All programs of a suite must have the same contenders. */
        bool is_programs = known == contender_collector_of(program) &&
                           !known->backend->only_by_name && !program->name;
        if (!(is_programs ||
              is_offered(known->backend, settings, with_reference)) ||
            has_label(list, known->name))
            continue;
        struct error absent;
        struct contender *contender =
            contender_open(known->name, program, settings, &absent);
        if (contender)
            *APPEND(list->items, list->count) = contender;
        /* The system's malloc is never absent, so then workers cannot run. */
        else if (known->is_libc)
            return error_set(err, "%s", absent.text);
    }
    return true;
}

bool contenders_open(struct contenders *list, const struct words *specs,
                     struct program *program,
                     const struct run_settings *settings, bool with_reference,
                     struct error *err)
{
    if (specs->count == 0)
        return open_own(list, program, settings, err);
    for (size_t i = 0; i < specs->count; i++) {
        if (strcasecmp(specs->items[i], "all") == 0) {
            if (!open_installed(list, program, settings, with_reference, err))
                return false;
            continue;
        }
        struct contender *contender =
            contender_open(specs->items[i], program, settings, err);
        if (!contender)
            return false;
        bool taken = has_label(list, contender->label);
        *APPEND(list->items, list->count) = contender;
        if (taken)
            return error_set(err,
                             "two allocators are labelled '%s'; tell them "
                             "apart with :as=LABEL",
                             contender->label);
    }
    return true;
}

void contenders_take(struct contenders *list, struct contenders *of_program)
{
    for (size_t i = 0; i < of_program->count; i++) {
        struct contender *contender = *APPEND(list->items, list->count) =
            of_program->items[i];
        if (!contender->program || !contender->program->label)
            continue;
        text_replace(&contender->label, contender->program->label);
        if (of_program->count > 1)
            text_append(&contender->label, " on ", "%s",
                        contender->allocator->record.label);
    }
    free(of_program->items);
    *of_program = (struct contenders){0};
}

void contenders_release(struct contenders *list)
{
    for (size_t i = 0; i < list->count; i++)
        contender_free(list->items[i]);
    free(list->items);
    *list = (struct contenders){0};
}
