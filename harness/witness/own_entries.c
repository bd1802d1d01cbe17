#include "harness/witness/own_entries.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "allocators/linked.h"
#include "harness/preload/preload.h"
#include "harness/witness/image.h"
#include "harness/witness/mailbox_send.h"

static const char *helper_name(const char *library)
{
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(linked_entries); i++)
        if (proof_same_file(
                proof_file_of(preload_next(linked_entries[i].marker)), library))
            name = linked_entries[i].name;
    dlerror();
    return name;
}

void own_entries_announce(const char *library)
{
    const char *name = helper_name(library);
    if (name)
        mailbox_send("hello\tentries=%s", name);
}

/* Any library may have names that start as an allocator's do. */
static bool is_a_malloc(const char *file)
{
    return helper_name(file) != NULL;
}

static void refuse_as_bound(const char *entry, const char *file)
{
    mailbox_send("hello\tneeds_library=%s", file);
    mailbox_send(
        "fail\tstatus=invalid\tmessage=%s calls %s in %s, so that library "
        "would do the work whichever is preloaded; to compare others, build it "
        "with the system's malloc",
        program_invocation_short_name, entry, file);
}

static void check_reference(const struct reference *reference, void *library)
{
    const char *name = reference->name;
    bool only_asks =
        strcmp(name, "nallocx") == 0 || strcmp(name, "tc_nallocx") == 0;
    if (!linked_may_be_entry(name) || only_asks ||
        (!strstr(name, "alloc") && !strstr(name, "_new")))
        return;
    const char *file = proof_file_of(preload_next(name));
    Dl_info module;
    if (file && !proof_same_file(file, library) &&
        dladdr(reference->slot, &module) &&
        !proof_same_file(module.dli_fname, file) &&
        !proof_same_file(module.dli_fname, library) &&
        !strstr(module.dli_fname, "/entries-") && is_a_malloc(file))
        refuse_as_bound(name, file);
}

void own_entries_check(const char *library)
{
    bool has_another = false;
    for (size_t i = 0; i < COUNT_OF(linked_entries); i++) {
        const char *file =
            proof_file_of(preload_next(linked_entries[i].marker));
        has_another |= file && !proof_same_file(file, library);
    }
    if (has_another)
        image_visit_references(check_reference, (void *)library);
    dlerror();
}

struct redirection {
    const char *library, *path;
    void *helper;
};

static void redirect(const struct reference *reference, void *untyped)
{
    const struct redirection *to = untyped;
    /* A lookup that fails would allocate, so most names are not tried. The
     * allocator's own calls stay as they are. */
    Dl_info module;
    if (!linked_may_be_entry(reference->name) ||
        !dladdr(reference->slot, &module) ||
        proof_same_file(module.dli_fname, to->library))
        return;
    any_function hook =
        (union symbol){.address = dlsym(to->helper, reference->name)}.function;
    if (proof_same_file(proof_file_of(hook), to->path) &&
        image_claim_reference(reference, proof_lookup(reference->name)))
        *reference->slot = hook;
}

void own_entries_attach(const char *library, const char *hooks)
{
    const char *name = helper_name(library);
    char folder[PATH_MAX], path[PATH_MAX + 64];
    if (!name || !realpath(hooks, folder))
        return;
    char *file = strrchr(folder, '/');
    *file++ = '\0';
    snprintf(path, sizeof path, "%s/entries-%s%s.so", folder, name,
             strstr(file, "-musl") ? "-musl" : "");
    struct redirection to = {library, path, dlopen(path, RTLD_NOW)};
    if (to.helper)
        image_visit_references(redirect, &to);
    dlerror();
}
