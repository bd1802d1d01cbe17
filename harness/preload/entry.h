/*
 * Describes a way into an allocator other than malloc, calloc, realloc and
 * free, so that the tracker and the recorder see its blocks too. It must take
 * at most six arguments, each no wider than a pointer.
 */
#ifndef GCBENCH_PRELOAD_ENTRY_H
#define GCBENCH_PRELOAD_ENTRY_H

#include "harness/preload/preload.h"

enum entry_kind {
    ENTRY_ALLOCATES,
    ENTRY_ZEROES,
    ENTRY_ALLOCATES_INTO, /* Its first argument; it returns 0 if it has. */
    ENTRY_COPIES_TEXT,
    ENTRY_RESIZES,
    ENTRY_RESIZES_OR_FREES,
    ENTRY_RESIZES_IN_PLACE, /* It returns the size that it reached. */
    ENTRY_FREES
};

struct entry {
    enum entry_kind kind;
    uint8_t block, count, bytes, alignment; /* Which argument, from 1; or 0. */
    const char *symbol;
    any_function next;
    bool is_known,
        is_allocators; /* Whether `next` belongs to the malloc in use. */
};

#define ENTRY_PARAMETERS                                                       \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f
#define ENTRY_ARGUMENTS a, b, c, d, e, f
typedef uintptr_t entry_function(ENTRY_PARAMETERS);

/* Calls the entry's next definition, and notes what that did. */
uintptr_t hooks_call_entry(struct entry *entry, const uintptr_t *arguments,
                           void *caller) REPLACES("gcbench_call_entry");

/* Notes that a block is about to go, by some other means than a call for it. */
void hooks_note_release(void *block) REPLACES("gcbench_note_release");

/* A helper that was opened late stands behind the allocator, not before it. */
static inline any_function entry_next(const char *symbol)
{
    any_function next = preload_next(symbol);
    if (next)
        return next;
    dlerror();
    next = proof_lookup(symbol);
    return proof_file_of(next) != proof_file_of((any_function)entry_next)
               ? next
               : NULL;
}

/* Looks up all that this library replaces. An allocator calls its own entries,
 * also for the blocks of dlerror, whose message a lookup at that moment would
 * free. */
static inline void entries_bind(void)
{
    extern struct entry *const first[] __asm__("__start_entries")
        __attribute__((visibility("hidden"))),
            *const end[] __asm__("__stop_entries")
                __attribute__((visibility("hidden")));
    for (struct entry *const *at = first; at < end; at++)
        (*at)->next = preload_next((*at)->symbol);
    dlerror();
}

/* For the hooks to call at the first allocation; a library of entries defines
 * it by EXPORT_ENTRIES. */
void entries_bind_exported(void) REPLACES("gcbench_bind_entries")
    __attribute__((weak));
#define EXPORT_ENTRIES                                                         \
    void entries_bind_exported(void)                                           \
    {                                                                          \
        entries_bind();                                                        \
    }

/* Replaces `name`. The rest initialises a struct entry. */
#define ENTRY(name, ...)                                                       \
    HOOK(uintptr_t, name, #name, ENTRY_PARAMETERS)                             \
    {                                                                          \
        static struct entry entry = {__VA_ARGS__, .symbol = #name};            \
        static struct entry *listed                                            \
            __attribute__((section("entries"), used)) = &entry;                \
        if (UNLIKELY(!entry.next))                                             \
            entry.next = entry_next(#name);                                    \
        return hooks_call_entry(&entry, (const uintptr_t[]){ENTRY_ARGUMENTS},  \
                                CALLER);                                       \
    }

/* For one that throws when memory runs out, which it must not do from within
 * the hooks. So `twin`, which only returns NULL, is tried first. */
#define THROWING_ENTRY(symbol, twin)                                           \
    HOOK(uintptr_t, symbol, #symbol, ENTRY_PARAMETERS)                         \
    {                                                                          \
        uintptr_t block = hooked_##twin(ENTRY_ARGUMENTS);                      \
        return block                                                           \
                   ? block                                                     \
                   : ((entry_function *)entry_next(#symbol))(ENTRY_ARGUMENTS); \
    }

#endif
