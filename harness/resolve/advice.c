#include "harness/resolve/advice.h"

#include "allocators/catalog.h"

static void add_step(struct recommendation *recommendation, enum step_kind kind,
                     char *text)
{
    *APPEND(recommendation->steps, recommendation->step_count) =
        (struct step){kind, text};
}

/* A shell takes a word for an assignment only if its name is not quoted. */
static void add_variable(struct recommendation *recommendation,
                         const char *assignment)
{
    int name_length = (int)strcspn(assignment, "=");
    char *value = text_shell_quote(assignment + name_length + 1);
    add_step(recommendation, STEP_ENV,
             text_format("%.*s=%s", name_length, assignment, value));
    free(value);
}

static void ask_backend(struct recommendation *recommendation,
                        const struct spec *spec, uint64_t live_bytes)
{
    struct words settings = {0};
    struct advice advice = {0};
    spec_settings_for(&settings, spec, live_bytes);
    spec->known->backend->program->advise(&advice, &settings);
    for (size_t i = 0; i < advice.variables.count; i++)
        add_variable(recommendation, advice.variables.items[i]);
    if (advice.flags.count > 0)
        add_step(recommendation, STEP_FLAGS, words_quote(&advice.flags));
    /* A program was measured as it is, and so needs no change. */
    for (size_t i = 0; live_bytes > 0 && i < advice.calls.count; i++)
        add_step(recommendation, STEP_CALL, text_copy(advice.calls.items[i]));
    for (size_t i = 0; i < advice.cautions.count; i++)
        add_step(recommendation, STEP_NOTE,
                 text_copy(advice.cautions.items[i]));
    words_free(&advice.variables);
    words_free(&advice.flags);
    words_free(&advice.calls);
    words_free(&advice.cautions);
    words_free(&settings);
}

static void add_flags(struct recommendation *recommendation,
                      const struct spec *spec, uint64_t live_bytes,
                      int64_t available_bytes)
{
    struct words settings = {0}, flags = {0};
    spec_settings_for(&settings, spec, live_bytes);
    spec->known->backend->runtime->add_flags(
        &flags,
        &(struct runtime_request){&settings, live_bytes, available_bytes});
    add_step(recommendation, STEP_FLAGS, words_quote(&flags));
    words_free(&settings);
    words_free(&flags);
}

void advice_fill(struct recommendation *recommendation,
                 const struct allocator *allocator, uint64_t live_bytes,
                 int64_t available_bytes)
{
    const struct spec *spec = &allocator->spec;
    if (allocator->preload && allocator->record.library) {
        char *preload = text_format("LD_PRELOAD=%s", allocator->record.library);
        if (*allocator->prefix)
            add_step(recommendation, STEP_NOTE,
                     text_format("this build has no plain malloc: link it, and "
                                 "call %smalloc",
                                 allocator->prefix));
        else if (strpbrk(allocator->record.library, " :"))
            add_step(
                recommendation, STEP_NOTE,
                text_format("LD_PRELOAD: it cannot hold a space or a colon, so "
                            "copy %s to a plain path and name that",
                            allocator->record.library));
        else
            add_variable(recommendation, preload);
        free(preload);
    }
    for (size_t i = 0; i < allocator->env.count; i++) {
        const char *assignment = allocator->env.items[i];
        int name_length = (int)strcspn(assignment, "=");
        if (catalog_reader_of(assignment))
            add_variable(recommendation, assignment);
        else
            add_step(
                recommendation, STEP_NOTE,
                text_format(
                    "%.*s: set it as you did here; reports hide its value.",
                    name_length, assignment));
    }
    if (spec->known->backend->runtime && live_bytes > 0)
        add_flags(recommendation, spec, live_bytes, available_bytes);
    else if (spec->known->backend->program)
        ask_backend(recommendation, spec, live_bytes);
}
