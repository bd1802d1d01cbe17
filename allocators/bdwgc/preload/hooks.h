/* Hooks on all of libgc's calls that allocate. One file of a library includes
 * this, and defines `on_allocation`. */
#ifndef GCBENCH_ALLOCATORS_BDWGC_PRELOAD_HOOKS_H
#define GCBENCH_ALLOCATORS_BDWGC_PRELOAD_HOOKS_H

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_mark.h>
#include <link.h>

#include "harness/preload/preload.h"

/* Called for the program's own allocations only, when libgc's lock is free.
 * With `is_list`, the block is the first of a list of such. */
static ALWAYS_INLINE void on_allocation(void *block, size_t bytes, bool is_list,
                                        const void *caller);

/* libgc calls these functions itself, at times with its lock held. */
static THREAD_OWN bool is_in_libgc;

/* A plug-in may have brought libgc, out of the loader's global sight. */
static NOINLINE any_function libgc_find(const char *name)
{
    void *library = dlopen("libgc.so.1", RTLD_LAZY | RTLD_NOLOAD);
    any_function found =
        (union symbol){.address = dlsym(library ? library : RTLD_NEXT, name)}
            .function;
    dlerror();
    return found;
}

/* libgc's own function, past any hook. */
#define LIBGC(name) ((__typeof__(&name))libgc_find(#name))

static const char *libgc_start, *libgc_end;

static inline bool is_libgcs(const void *code)
{
    return (const char *)code >= libgc_start && (const char *)code < libgc_end;
}

static int find_extent(struct dl_phdr_info *file, size_t size, void *code)
{
    (void)size;
    for (size_t i = 0; i < file->dlpi_phnum; i++) {
        const char *start =
            (const char *)(file->dlpi_addr + file->dlpi_phdr[i].p_vaddr);
        const char *end = start + file->dlpi_phdr[i].p_memsz;
        if (file->dlpi_phdr[i].p_type == PT_LOAD && (char *)code >= start &&
            (char *)code < end) {
            libgc_start = start;
            libgc_end = end;
        }
    }
    return libgc_end != NULL;
}

static NOINLINE any_function find_allocating(const char *name)
{
    any_function found = libgc_find(name);
    if (!libgc_end)
        dl_iterate_phdr(find_extent, (union symbol){.function = found}.address);
    return found;
}

/* The body of a hook: `call` calls `next`, which makes `block`. */
#define PASS_ON(name, call, block, bytes, is_list)                             \
    static __typeof__(&hooked_##name) next;                                    \
    if (UNLIKELY(!next))                                                       \
        next = (__typeof__(next))find_allocating(#name);                       \
    bool was_in_libgc = is_in_libgc;                                           \
    is_in_libgc = true;                                                        \
    call;                                                                      \
    if (!was_in_libgc && !is_libgcs(CALLER))                                   \
        on_allocation(block, bytes, is_list, CALLER);                          \
    is_in_libgc = was_in_libgc

#define ALLOCATING(name, parameters, arguments, bytes, is_list)                \
    void *hooked_##name parameters REPLACES(#name);                            \
    void *hooked_##name parameters                                             \
    {                                                                          \
        PASS_ON(name, void *block = next arguments, block, bytes, is_list);    \
        return block;                                                          \
    }

#define OF_SIZE(name) ALLOCATING(name, (size_t bytes), (bytes), bytes, false)
#define OF_SIZE_AND(name, type)                                                \
    ALLOCATING(name, (size_t bytes, type other), (bytes, other), bytes, false)
#define FOR_DEBUGGING(name)                                                    \
    ALLOCATING(name, (size_t bytes, const char *file, int line),               \
               (bytes, file, line), bytes, false)

OF_SIZE(GC_malloc)
OF_SIZE(GC_malloc_atomic)
OF_SIZE(GC_malloc_uncollectable)
OF_SIZE(GC_malloc_atomic_uncollectable)
OF_SIZE(GC_malloc_ignore_off_page)
OF_SIZE(GC_malloc_atomic_ignore_off_page)
OF_SIZE_AND(GC_malloc_kind, int)
OF_SIZE_AND(GC_generic_malloc, int)
OF_SIZE_AND(GC_generic_malloc_uncollectable, int)
OF_SIZE_AND(GC_generic_malloc_ignore_off_page, int)
OF_SIZE_AND(GC_gcj_malloc, void *)
OF_SIZE_AND(GC_gcj_malloc_ignore_off_page, void *)
OF_SIZE_AND(GC_finalized_malloc, const void *)
OF_SIZE_AND(GC_malloc_explicitly_typed, GC_word)
OF_SIZE_AND(GC_malloc_explicitly_typed_ignore_off_page, GC_word)
FOR_DEBUGGING(GC_debug_malloc)
FOR_DEBUGGING(GC_debug_malloc_atomic)
FOR_DEBUGGING(GC_debug_malloc_uncollectable)
ALLOCATING(GC_calloc_explicitly_typed,
           (size_t count, size_t bytes, GC_word type), (count, bytes, type),
           (count * bytes), false)
ALLOCATING(GC_realloc, (void *old, size_t bytes), (old, bytes), bytes, false)
ALLOCATING(GC_memalign, (size_t alignment, size_t bytes), (alignment, bytes),
           bytes, false)
ALLOCATING(GC_malloc_many, (size_t bytes), (bytes), bytes, true)

ALLOCATING(GC_strdup, (const char *text), (text), text ? strlen(text) + 1 : 0,
           false)
ALLOCATING(GC_strndup, (const char *text, size_t most), (text, most),
           strnlen(text, most) + 1, false)

HOOK(int, GC_posix_memalign, "GC_posix_memalign", void **block,
     size_t alignment, size_t bytes)
{
    PASS_ON(GC_posix_memalign, int error = next(block, alignment, bytes),
            error ? NULL : *block, bytes, false);
    return error;
}

HOOK(void, GC_generic_malloc_many, "GC_generic_malloc_many", size_t bytes,
     int kind, void **list)
{
    PASS_ON(GC_generic_malloc_many, next(bytes, kind, list), *list, bytes,
            true);
}

#endif
