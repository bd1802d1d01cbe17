/* Every way in must lead to one heap. An entry that a library leaves out falls
 * through to glibc, whose own count of bytes in use then shows it. */
#include <dlfcn.h>

#include "harness/checker/lists.h"

/* Too large for glibc to cache, and too small for it to map singly. */
enum { PROBE_BYTES = 40960, PROBE_ALIGNMENT = 256 };

#if SIZE_MAX > UINT32_MAX
#define SIZE_CODE "m"
#else
#define SIZE_CODE "j"
#endif

enum form {
    SIZE,
    COUNT_SIZE,
    ALIGNMENT_SIZE,
    SIZE_ALIGNMENT,
    SIZE_TAG,
    OLD_SIZE,
    OLD_COUNT_SIZE,
    POINTER_ALIGNMENT_SIZE
};

static const struct entry {
    const char *name, *symbol, *release;
    enum form form;
    bool is_optional; /* Neither C nor POSIX has it. */
} entries[] = {
    {"calloc", "calloc", "free", COUNT_SIZE},
    {"realloc", "realloc", "free", OLD_SIZE},
    {"reallocarray", "reallocarray", "free", OLD_COUNT_SIZE},
    {"posix_memalign", "posix_memalign", "free", POINTER_ALIGNMENT_SIZE},
    {"aligned_alloc", "aligned_alloc", "free", ALIGNMENT_SIZE},
    {"memalign", "memalign", "free", ALIGNMENT_SIZE, true},
    {"valloc", "valloc", "free", SIZE, true},
    {"pvalloc", "pvalloc", "free", SIZE, true},
    {"operator new", "_Znw" SIZE_CODE, "_ZdlPv", SIZE},
    {"operator new[]", "_Zna" SIZE_CODE, "_ZdaPv", SIZE},
    {"nothrow new", "_Znw" SIZE_CODE "RKSt9nothrow_t", "_ZdlPv", SIZE_TAG},
    {"nothrow new[]", "_Zna" SIZE_CODE "RKSt9nothrow_t", "_ZdaPv", SIZE_TAG},
    {"aligned new", "_Znw" SIZE_CODE "St11align_val_t", "_ZdlPvSt11align_val_t",
     SIZE_ALIGNMENT},
    {"aligned new[]", "_Zna" SIZE_CODE "St11align_val_t",
     "_ZdaPvSt11align_val_t", SIZE_ALIGNMENT},
};

typedef void any_function(void);

static any_function *function_named(void *scope, const char *symbol)
{
    any_function *function;
    *(void **)&function = dlsym(scope, symbol);
    return function;
}

static void *allocate(any_function *function, enum form form)
{
    void *block = NULL;
    switch (form) {
    case SIZE:
        return ((void *(*)(size_t))function)(PROBE_BYTES);
    case COUNT_SIZE:
        return ((void *(*)(size_t, size_t))function)(1, PROBE_BYTES);
    case ALIGNMENT_SIZE:
        return ((void *(*)(size_t, size_t))function)(PROBE_ALIGNMENT,
                                                     PROBE_BYTES);
    case SIZE_ALIGNMENT:
        return ((void *(*)(size_t, size_t))function)(PROBE_BYTES,
                                                     PROBE_ALIGNMENT);
    case SIZE_TAG:
        return ((void *(*)(size_t, const void *))function)(PROBE_BYTES, "");
    case OLD_SIZE:
        return ((void *(*)(void *, size_t))function)(NULL, PROBE_BYTES);
    case OLD_COUNT_SIZE:
        return ((void *(*)(void *, size_t, size_t))function)(NULL, 1,
                                                             PROBE_BYTES);
    case POINTER_ALIGNMENT_SIZE:
        ((int (*)(void **, size_t, size_t))function)(&block, PROBE_ALIGNMENT,
                                                     PROBE_BYTES);
    }
    return block;
}

/* glibc's struct mallinfo, which musl does not declare. */
struct libc_counts {
    int arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks,
        fordblks, keepcost;
};

static struct libc_counts (*libc_mallinfo)(void);

static long libc_used_bytes(void)
{
    struct libc_counts counts =
        libc_mallinfo ? libc_mallinfo() : (struct libc_counts){0};
    return (long)counts.uordblks + counts.hblkhd;
}

/* Whether the block came from the C library's heap. */
static bool is_from_libc(any_function *function, enum form form, void **block)
{
    long before_bytes = libc_used_bytes();
    *block = allocate(function, form);
    return libc_used_bytes() - before_bytes >= PROBE_BYTES;
}

static void check_entry(const struct entry *entry, bool malloc_is_libc)
{
    any_function *function = function_named(RTLD_DEFAULT, entry->symbol),
                 *release = function_named(RTLD_DEFAULT, entry->release);
    if (!function || !release)
        return;
    check_doing("with a block from %s", entry->name);
    void *block;
    if (is_from_libc(function, entry->form, &block) != malloc_is_libc) {
        if (!entry->is_optional)
            check_fail("%s takes its block from %s heap, and malloc does not",
                       entry->name,
                       malloc_is_libc ? "another" : "the C library's");
        check_note("it leaves the obsolete %s to the C library, so such a "
                   "block must not be freed",
                   entry->name);
        return;
    }
    check_fill(check_given(block, entry->name, PROBE_BYTES), PROBE_BYTES, 0);
    if (entry->form == SIZE_ALIGNMENT)
        ((void (*)(void *, size_t))release)(block, PROBE_ALIGNMENT);
    else
        ((void (*)(void *))release)(block);
}

static void check_one_heap(void)
{
    void *libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
    libc_mallinfo =
        libc ? (struct libc_counts(*)(void))function_named(libc, "mallinfo")
             : NULL;
    if (!libc_mallinfo)
        check_note("this C library does not count its heap, so only crashes "
                   "could be seen");
    if (!dlopen("libstdc++.so.6", RTLD_NOW | RTLD_GLOBAL))
        check_note(
            "libstdc++ is not installed, so only its own operators were tried");
    void *block;
    bool malloc_is_libc = is_from_libc((any_function *)malloc, SIZE, &block);
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        check_entry(&entries[i], malloc_is_libc);
}

const struct check entry_checks[] = {
    {"one-heap",
     "free takes a block from any call that allocates (C17 7.22.3.3), so all "
     "share a heap; as do C++'s operators.",
     check_one_heap},
    {0},
};
