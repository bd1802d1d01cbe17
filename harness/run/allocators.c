#include "harness/run/allocators.h"

#include <strings.h>

#include "harness/resolve/find.h"
#include "harness/run/runner.h"

static void note_files(struct allocator *allocator,
                       const struct run_settings *settings)
{
    const char *library = allocator->record.library;
    struct brief digest = digest_of_file(library ? library : "");
    if (*digest.text)
        allocator->record.digest = text_copy(digest.text);
    allocator_rely_on(allocator, library);
    if (!settings->command)
        allocator_rely_on(allocator, allocator->worker);
    /* Those steps may be there to make them afresh. */
    if (!settings->steps.prepare && !settings->steps.conclude) {
        allocator_rely_on(allocator, settings->program_path);
        allocator_rely_on(allocator, settings->input);
    }
}

struct allocator *allocator_open(const char *spec,
                                 const struct run_settings *settings,
                                 struct error *err)
{
    struct allocator *allocator = allocator_find(spec, settings, err);
    if (!allocator)
        return NULL;
    if (!settings->runner->probe(allocator, settings, err)) {
        error_prefix(err, "%s: ", allocator->spec.public_text);
        allocator_free(allocator);
        return NULL;
    }
    note_files(allocator, settings);
    return allocator;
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

static bool has_label(const struct allocators *list, const char *label)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i]->spec.label, label) == 0)
            return true;
    return false;
}

static bool open_installed(struct allocators *list,
                           const struct run_settings *settings,
                           bool with_reference, struct error *err)
{
    for (size_t i = 0; catalog[i]; i++) {
        const struct known_allocator *known = catalog[i];
        if (!is_offered(known->backend, settings, with_reference) ||
            has_label(list, known->name))
            continue;
        struct error absent;
        struct allocator *allocator =
            allocator_open(known->name, settings, &absent);
        if (allocator)
            *APPEND(list->items, list->count) = allocator;
        /* The system's malloc is never absent, so then workers cannot run. */
        else if (known->is_libc)
            return error_set(err, "%s", absent.text);
    }
    return true;
}

bool allocators_open(struct allocators *list, const struct words *specs,
                     const struct run_settings *settings, bool with_reference,
                     struct error *err)
{
    for (size_t i = 0; i < specs->count; i++) {
        if (strcasecmp(specs->items[i], "all") == 0) {
            if (!open_installed(list, settings, with_reference, err))
                return false;
            continue;
        }
        struct allocator *allocator =
            allocator_open(specs->items[i], settings, err);
        if (!allocator)
            return false;
        bool taken = has_label(list, allocator->spec.label);
        *APPEND(list->items, list->count) = allocator;
        if (taken)
            return error_set(err,
                             "two allocators are labelled '%s'; tell them "
                             "apart with :as=LABEL",
                             allocator->spec.label);
    }
    return true;
}

void allocators_release(struct allocators *list)
{
    for (size_t i = 0; i < list->count; i++)
        allocator_free(list->items[i]);
    free(list->items);
    *list = (struct allocators){0};
}
