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

/* Whether "all" stands for it. */
static bool is_offered(const struct backend *backend,
                       const struct run_settings *settings, bool with_reference)
{
    bool only_mallocs =
        settings->runner->offers_only_mallocs || settings->replays_trace;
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

void contenders_release(struct contenders *list)
{
    for (size_t i = 0; i < list->count; i++)
        contender_free(list->items[i]);
    free(list->items);
    *list = (struct contenders){0};
}
