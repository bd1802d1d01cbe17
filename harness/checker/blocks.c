/* What a block that was given must be like. */
#include <stdalign.h>

#include "harness/checker/lists.h"

enum { AT_ONCE = 6 };

/* C23 asks only for the alignment of an object that fits. */
static bool is_fully_aligned(const void *block, const char *call, size_t bytes)
{
    size_t needed = alignof(max_align_t);
    while (needed > bytes)
        needed /= 2;
    if ((uintptr_t)block % needed != 0)
        check_fail("%s gave a block of %zu bytes that is not aligned to %zu",
                   call, bytes, needed);
    return (uintptr_t)block % alignof(max_align_t) == 0;
}

static void check_alignment(void)
{
    bool is_full = true;
    for (size_t bytes = 1; bytes; bytes = check_next_size(bytes)) {
        void *blocks[AT_ONCE];
        for (size_t i = 0; i < AT_ONCE; i++) {
            static const char *const calls[] = {"malloc", "calloc", "realloc"};
            blocks[i] = i % 3 == 0   ? malloc(bytes)
                        : i % 3 == 1 ? calloc(1, bytes)
                                     : realloc(malloc(bytes / 3 + 1), bytes);
            is_full &=
                is_fully_aligned(check_given(blocks[i], calls[i % 3], bytes),
                                 calls[i % 3], bytes);
        }
        for (size_t i = 0; i < AT_ONCE; i++)
            free(blocks[i]);
    }
    if (!is_full)
        check_note("blocks of under %zu bytes are aligned less than that, as "
                   "C23 allows",
                   alignof(max_align_t));
}

static void check_zeroing(void)
{
    for (size_t bytes = 1; bytes; bytes = check_next_size(bytes)) {
        unsigned char *blocks[AT_ONCE];
        /* A library may change its ways once it has seen a large block freed.
         */
        for (size_t i = 0; i < 2 * (size_t)AT_ONCE; i++) {
            if (i >= AT_ONCE)
                free(blocks[i % AT_ONCE]);
            blocks[i % AT_ONCE] = memset(
                check_given(malloc(bytes), "malloc", bytes), 0xa5, bytes);
        }
        for (size_t i = 0; i < AT_ONCE; i++)
            free(check_opaque(blocks[i]));
        for (size_t i = 0; i < AT_ONCE; i++) {
            /* Either argument may be the large one, or both. */
            size_t count = i % 3 == 0                     ? bytes
                           : i % 3 == 2 && bytes % 2 == 0 ? 2
                                                          : 1;
            blocks[i] =
                check_given(calloc(count, bytes / count), "calloc", bytes);
            if (blocks[i][0] != 0 ||
                memcmp(blocks[i], blocks[i] + 1, bytes - 1) != 0)
                check_fail(
                    "calloc gave a block of %zu bytes that is not all zero",
                    bytes);
        }
        for (size_t i = 0; i < AT_ONCE; i++)
            free(blocks[i]);
    }
}

static void check_resizing(void)
{
    for (size_t bytes = 1; bytes; bytes = check_next_size(bytes)) {
        const size_t targets[] = {bytes + 1, 3 * bytes, bytes / 2 + 1, 1};
        void *block =
                 check_given(realloc(NULL, bytes), "realloc of null", bytes),
             *neighbour = malloc(bytes);
        size_t kept = bytes;
        check_fill(block, bytes, 0);
        for (size_t i = 0; i < COUNT_OF(targets); i++) {
            block =
                check_given(realloc(block, targets[i]), "realloc", targets[i]);
            kept = LESSER(kept, targets[i]);
            if (!check_holds(block, kept, 0))
                check_fail("realloc to %zu bytes changed some of the first %zu",
                           targets[i], kept);
        }
        free(block);
        free(neighbour);
    }
}

static void *allocate_aligned(size_t call, size_t alignment, size_t bytes)
{
    void *block = NULL;
    if (call == 0)
        return posix_memalign(&block, alignment, bytes) == 0 ? block : NULL;
    return call == 1 ? aligned_alloc(alignment, bytes)
                     : memalign(alignment, bytes);
}

static void check_aligned_calls(void)
{
    static const char *const calls[] = {"posix_memalign", "aligned_alloc",
                                        "memalign"};
    for (size_t alignment = sizeof(void *); alignment <= MIB; alignment *= 2) {
        for (size_t call = 0; call < COUNT_OF(calls); call++) {
            check_doing("in %s with an alignment of %zu", calls[call],
                        alignment);
            void *blocks[AT_ONCE];
            for (size_t i = 0; i < AT_ONCE; i++) {
                /* C11 gave aligned_alloc only multiples. */
                size_t bytes =
                    call == 1 ? alignment * (1 + i % 3) : 1 + i * i * i * 100;
                blocks[i] =
                    check_given(allocate_aligned(call, alignment, bytes),
                                calls[call], bytes);
                if ((uintptr_t)check_opaque(blocks[i]) % alignment != 0)
                    check_fail("%s gave a block of %zu bytes that is not "
                               "aligned to %zu",
                               calls[call], bytes, alignment);
            }
            for (size_t i = 0; i < AT_ONCE; i++)
                free(blocks[i]);
        }
    }
}

/* Only the last byte is touched, so this needs little real memory. */
static void check_large_sizes(void)
{
    static const char *const calls[] = {"posix_memalign", "aligned_alloc",
                                        "memalign", "malloc", "realloc"};
    enum { MALLOC = 3, ALIGNMENT = 64 };
    for (uint64_t wrap = 2 * GIB; wrap <= LESSER(4 * GIB, SIZE_MAX / 2);
         wrap *= 2) {
        for (size_t call = 0; call < COUNT_OF(calls); call++) {
            size_t bytes = check_opaque_size((size_t)wrap + ALIGNMENT);
            check_doing("at the last of %zu bytes from %s", bytes, calls[call]);
            char *block = call < MALLOC
                              ? allocate_aligned(call, ALIGNMENT, bytes)
                          : call == MALLOC ? malloc(bytes)
                                           : realloc(check_opaque(NULL), bytes);
            if (block)
                block[bytes - 1] = 1;
            free(check_opaque(block));
        }
    }
}

static void check_free_errno(void)
{
    for (size_t bytes = 1; bytes; bytes = check_next_size(bytes)) {
        void *block = check_given(malloc(bytes), "malloc", bytes);
        errno = EDOM;
        free(check_opaque(block));
        if (*(int *)check_opaque(&errno) != EDOM)
            check_fail("free of a block of %zu bytes changed errno", bytes);
    }
}

static void check_usable_size(void)
{
    check_doing("while using all that malloc_usable_size gave");
    for (size_t bytes = 1; bytes; bytes = check_next_size(bytes)) {
        void *blocks[AT_ONCE];
        size_t usable[AT_ONCE];
        for (unsigned i = 0; i < AT_ONCE; i++) {
            blocks[i] =
                check_opaque(check_given(malloc(bytes), "malloc", bytes));
            usable[i] = malloc_usable_size(blocks[i]);
            if (usable[i] < bytes)
                check_fail(
                    "malloc_usable_size gave %zu for a block of %zu bytes",
                    usable[i], bytes);
            check_fill(blocks[i], usable[i], i);
        }
        for (unsigned i = 0; i < AT_ONCE; i++)
            if (!check_holds(blocks[i], usable[i], i))
                check_fail("two blocks of %zu bytes overlap within the %zu "
                           "that malloc_usable_size gave",
                           bytes, usable[i]);
        for (size_t i = 0; i < AT_ONCE; i++)
            free(blocks[i]);
    }
    check_doing("in malloc_usable_size of null");
    if (malloc_usable_size(check_opaque(NULL)) != 0)
        check_fail("malloc_usable_size of null is not 0");
}

static void check_zero_size(void)
{
    check_doing("in free of null");
    free(check_opaque(NULL));
    check_doing("with a size of 0");
    void *first = malloc(check_opaque_size(0)),
         *second = malloc(check_opaque_size(0));
    if (first && check_opaque(first) == second)
        check_fail("two calls of malloc(0) gave the same block");
    if (!first)
        check_note("malloc(0) gives null");
    free(first);
    free(second);
    void *resized = realloc(check_opaque(malloc(1)), check_opaque_size(0));
    if (resized)
        check_note(
            "realloc to 0 bytes gives a block, where glibc's gives null");
    free(resized);
}

const struct check block_checks[] = {
    {"alignment",
     "A block is aligned for any object that fits in it (C23 7.24.3).",
     check_alignment},
    {"zeroing",
     "calloc's block is all zero, even if it was used before (C17 7.22.3.2).",
     check_zeroing},
    {"realloc-data",
     "realloc keeps the contents, up to the lesser size (C17 7.22.3.5).",
     check_resizing},
    {"aligned-calls",
     "The aligned calls give the alignment asked for (POSIX posix_memalign; "
     "C17 7.22.3.1).",
     check_aligned_calls},
    {"large-sizes",
     "A block of over 2 or 4 GiB is as large as was asked, or null (C17 "
     "7.22.3).",
     check_large_sizes},
    {"free-errno", "free leaves errno as it was (POSIX.1-2024 free).",
     check_free_errno},
    {"usable-size",
     "malloc_usable_size is at least the size asked for, and all of it is the "
     "block's (glibc's extension).",
     check_usable_size},
    {"zero-size",
     "malloc(0) gives null or a block of its own, and free of null does "
     "nothing (C17 7.22.3).",
     check_zero_size},
    {0},
};
