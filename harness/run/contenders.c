#include "harness/run/contenders.h"

#include <strings.h>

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

/* NULL if variables alone cannot put it into a program, or one of them is
 * hidden. */
static json_t *environment_of(const struct contender *contender)
{
    const struct allocator *allocator = contender->allocator;
    const struct program *program = contender->program;
    const char *preload = allocator->preload ? allocator->record.library
                          : program          ? program->libc_preload
                                             : NULL;
    if (!allocator->spec.known->backend->serves_programs ||
        !allocator->spec.known->backend->serves_malloc ||
        allocator_is_foreign(allocator) ||
        (allocator->prefix && *allocator->prefix) ||
        (allocator->preload && !preload) || (preload && strchr(preload, ' ')))
        return NULL;
    json_t *variables = json_object();
    if (preload && !(program && text_equal(preload, program->linked_malloc)))
        json_object_set_new(variables, "LD_PRELOAD", shape_json_text(preload));
    for (size_t i = 0; i < allocator->env.count; i++) {
        const char *assignment = allocator->env.items[i],
                   *equals = strchr(assignment, '=');
        if (!catalog_reader_of(assignment)) {
            json_decref(variables);
            return NULL;
        }
        json_object_set_new(
            variables,
            brief_format("%.*s", (int)(equals - assignment), assignment).text,
            shape_json_text(equals + 1));
    }
    return variables;
}

void contender_describe_use(const struct contender *contender,
                            struct bench_case *bench)
{
    json_decref(bench->allocator.environment);
    bench->allocator.environment = environment_of(contender);
    bench->in_use =
        bench->allocator.environment &&
                json_object_size(bench->allocator.environment) == 0 &&
                contender->program && !contender->program->label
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
        if (!is_offered(known->backend, settings, with_reference) ||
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
