#include "allocators/malloc/backend.h"

#include <stdio.h>
#include <stdlib.h>

#include "allocators/malloc/family.h"

const char heap_backend_name[] = "malloc";

struct malloc_calls malloc_calls;
static const char *serving_file, *family_name;

/* NULL unless the requested library itself defines the function. */
static any_function own_function(const struct heap_options *options,
                                 const char *name)
{
    char symbol[128];
    snprintf(symbol, sizeof symbol, "%s%s", options->prefix, name);
    any_function function = proof_lookup(symbol);
    return proof_same_file(proof_file_of(function), options->library) ? function
                                                                      : NULL;
}

static void bind_library(const struct heap_options *options)
{
    malloc_calls = (struct malloc_calls){
        .alloc = (void *(*)(size_t))own_function(options, "malloc"),
        .release = (void (*)(void *))own_function(options, "free"),
        .resize = (void *(*)(void *, size_t))own_function(options, "realloc"),
        .zeroed = (void *(*)(size_t, size_t))own_function(options, "calloc"),
        .aligned = (int (*)(void **, size_t, size_t))own_function(
            options, "posix_memalign"),
    };
    if (malloc_calls.alloc && malloc_calls.release)
        return;
    if (!dlopen(options->library, RTLD_LAZY | RTLD_NOLOAD))
        record_fail("refused", "the library could not be loaded");
    record_fail("refused",
                "the library does not define %s%s; if its names have a prefix, "
                "give it as in prefix=mi_",
                options->prefix, malloc_calls.alloc ? "free" : "malloc");
}

const char *heap_init(const struct heap_options *options)
{
    malloc_calls =
        (struct malloc_calls){malloc, free, realloc, calloc, posix_memalign};
    if (options->library)
        bind_library(options);
    serving_file = proof_file_of((any_function)malloc_calls.alloc);
    family_name = options->family;
    malloc_family_prepare(family_name);
    return serving_file;
}

static void check_aligned(void *block, size_t bytes, size_t alignment)
{
    if ((uintptr_t)block % alignment != 0)
        record_fail("refused",
                    "it breaks malloc's contract: a block of %zu bytes is not "
                    "aligned to %zu, so "
                    "correct programs can crash on it",
                    bytes, alignment);
}

/* Smaller blocks may be aligned less, since nothing larger fits in them. */
static void check_alignment(void)
{
    static const size_t sizes[] = {16, 24, 40, 56, 100, 1000, 5000, 300000};
    enum { EACH = 4, WIDE_ALIGNMENT = 256 };
    const size_t alignment = _Alignof(max_align_t);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        void *blocks[EACH] = {NULL};
        for (size_t j = 0; j + 1 < EACH; j++)
            check_aligned(blocks[j] = malloc_calls.alloc(sizes[i]), sizes[i],
                          alignment);
        if (malloc_calls.aligned &&
            malloc_calls.aligned(&blocks[EACH - 1], WIDE_ALIGNMENT, sizes[i]) ==
                0)
            check_aligned(blocks[EACH - 1], sizes[i], WIDE_ALIGNMENT);
        for (size_t j = 0; j < EACH; j++)
            if (blocks[j])
                malloc_calls.release(blocks[j]);
    }
}

void heap_describe(const struct heap_options *options)
{
    /* Some libraries read their settings only at the first allocation. */
    if (*options->settings)
        malloc_calls.release(malloc_calls.alloc(1));
    if (!options->family &&
        !options->may_misalign) /* Only a probe is not told. */
        check_alignment();
    const struct malloc_family *family =
        malloc_family_of(serving_file, family_name);
    if (family)
        record_add("fact\tfamily=%s", family->name);
    if (family && family->describe)
        family->describe(options->settings);
    if (!malloc_calls.resize)
        record_add("setting\trealloc=emulated");
    if (!malloc_calls.zeroed)
        record_add("setting\tcalloc=emulated");
    if (!malloc_calls.aligned)
        record_add("setting\tposix_memalign=ignored");
}

void *malloc_resize_by_copy(void *block, size_t old_bytes, size_t bytes)
{
    void *moved = backend_alloc(NULL, bytes);
    memcpy(moved, block, LESSER(old_bytes, bytes));
    malloc_calls.release(block);
    return moved;
}

struct heap *backend_attach(void)
{
    return NULL; /* A malloc keeps its own state for each thread. */
}

void backend_detach(struct heap *heap)
{
    (void)heap;
}

bool heap_purge(struct heap *heap)
{
    (void)heap;
    const struct malloc_family *family =
        malloc_family_of(serving_file, family_name);
    if (!family || !family->purge)
        return false;
    family->purge();
    return true;
}

int64_t heap_size_bytes(void)
{
    const struct malloc_family *family =
        malloc_family_of(serving_file, family_name);
    return family && family->size_bytes ? family->size_bytes() : UNKNOWN;
}
