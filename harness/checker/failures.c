/* What must happen when a request cannot be met. */
#include <dlfcn.h>
#include <sys/resource.h>

#include "harness/base/sysfile.h"
#include "harness/checker/lists.h"

/* No address space has room for these, and adding a header to the first wraps
 * round. */
static size_t impossible_bytes(size_t index)
{
    static const size_t sizes[] = {SIZE_MAX, SIZE_MAX - 15, SIZE_MAX - 63,
                                   SIZE_MAX - 4095, SIZE_MAX - SIZE_MAX / 1024};
    return index < COUNT_OF(sizes) ? check_opaque_size(sizes[index]) : 0;
}

/* With WRAPPING_BYTES each, so many come to a small size if the product wraps.
 */
enum { WRAPPING_BYTES = 16 };

static size_t wrapping_count(void)
{
    return check_opaque_size(SIZE_MAX / WRAPPING_BYTES + 3);
}

static void check_calloc_overflow(void)
{
    if (check_opaque(calloc(wrapping_count(), WRAPPING_BYTES)) ||
        check_opaque(calloc(WRAPPING_BYTES, wrapping_count())))
        check_fail(
            "calloc gave a block for a count and size whose product overflows");
}

static void check_reallocarray_overflow(void)
{
    void *(*resize)(void *block, size_t count, size_t bytes);
    *(void **)&resize = dlsym(RTLD_DEFAULT, "reallocarray");
    if (!resize) {
        check_note("this C library has no reallocarray");
        return;
    }
    void *block = check_given(resize(NULL, 10, 10), "reallocarray", 100);
    check_fill(block, 100, 0);
    if (resize(block, wrapping_count(), WRAPPING_BYTES))
        check_fail("reallocarray gave a block for a count and size whose "
                   "product overflows");
    if (!check_holds(block, 100, 0))
        check_fail("a failed reallocarray changed the old block");
    free(block);
}

static void check_failed_realloc(void)
{
    for (size_t bytes = 24; bytes < 4 * MIB; bytes *= 40) {
        void *block = check_given(malloc(bytes), "malloc", bytes);
        check_fill(block, bytes, 0);
        check_doing("with a block of %zu bytes that realloc failed to grow",
                    bytes);
        for (size_t i = 0; impossible_bytes(i); i++) {
            if (check_opaque(realloc(check_opaque(block), impossible_bytes(i))))
                check_fail("realloc gave a block of %zu bytes",
                           impossible_bytes(i));
            void *other = check_given(malloc(bytes), "malloc", bytes);
            check_fill(other, bytes, 1);
            if (!check_holds(block, bytes, 0))
                check_fail("a failed realloc changed or freed the old block, "
                           "of %zu bytes",
                           bytes);
            free(other);
        }
        free(block);
    }
}

static void expect_aligned_error(size_t alignment, size_t bytes, int expected,
                                 const char *name)
{
    void *block = NULL;
    check_doing("in posix_memalign of %zu bytes with an alignment of %zu",
                bytes, alignment);
    int error = posix_memalign(&block, check_opaque_size(alignment), bytes);
    if (error != expected)
        check_fail("posix_memalign of %zu bytes with an alignment of %zu "
                   "returned %d, not %s",
                   bytes, alignment, error, name);
}

static void check_aligned_errors(void)
{
    static const size_t invalid[] = {0, 1, sizeof(void *) / 2,
                                     3 * sizeof(void *), 100};
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        expect_aligned_error(invalid[i], 64, EINVAL, "EINVAL");
    for (size_t i = 0; impossible_bytes(i); i++) {
        size_t bytes = impossible_bytes(i);
        expect_aligned_error(64, bytes, ENOMEM, "ENOMEM");
        check_doing("in aligned_alloc or memalign of %zu bytes", bytes);
        if (check_opaque(aligned_alloc(64, bytes)) ||
            check_opaque(memalign(64, bytes)))
            check_fail("aligned_alloc or memalign gave a block of %zu bytes",
                       bytes);
    }
}

static void check_bad_alignment(void)
{
    check_doing("in aligned_alloc with an alignment of 24");
    if (check_opaque(aligned_alloc(check_opaque_size(24), 48)))
        check_fail("aligned_alloc gave a block for an alignment of 24");
}

static void expect_enomem(void *block, const char *call)
{
    if (!check_opaque(block) && errno != ENOMEM)
        check_fail("%s failed with errno %d, not ENOMEM", call, errno);
    errno = 0;
}

static void check_errno(void)
{
    errno = 0;
    expect_enomem(malloc(impossible_bytes(0)), "malloc(SIZE_MAX)");
    expect_enomem(calloc(1, impossible_bytes(0)), "calloc(1, SIZE_MAX)");
    expect_enomem(calloc(wrapping_count(), WRAPPING_BYTES),
                  "a calloc that overflows");
    expect_enomem(realloc(malloc(1), impossible_bytes(0)),
                  "realloc to SIZE_MAX");
}

/* The blocks are not touched, so this needs little real memory. */
static void check_exhaustion(void)
{
    enum { MOST_BLOCKS = 2048, ROOM_MIB = 256, BLOCK_MIB = 8 };
    static void *blocks[MOST_BLOCKS];
    for (size_t i = 0; impossible_bytes(i); i++) {
        check_doing("in malloc of %zu bytes", impossible_bytes(i));
        if (check_opaque(malloc(impossible_bytes(i))))
            check_fail("malloc gave a block of %zu bytes", impossible_bytes(i));
    }
    free(check_opaque(malloc(1)));
    rlim_t limit =
        (rlim_t)sysfile_field("/proc/self/status", "VmSize:") + ROOM_MIB * MIB;
    setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit});
    check_doing("when its address space ran out");
    size_t count = 0;
    while (count < MOST_BLOCKS && (blocks[count] = malloc(BLOCK_MIB * MIB)))
        count++;
    if (count == MOST_BLOCKS)
        check_note("a limit on address space did not exhaust it, so only "
                   "impossible sizes were tried");
    if (count == 0)
        check_note(
            "it gets no large block with only %d MiB of address space to spare",
            ROOM_MIB);
    for (size_t i = 0; i < count; i++)
        free(blocks[i]);
    check_doing("after its memory had run out and been freed");
    if (count > 0 &&
        (!check_opaque(malloc(BLOCK_MIB * MIB)) || !check_opaque(malloc(1))))
        check_fail("malloc still gave null after all had been freed");
}

const struct check failure_checks[] = {
    {"calloc-overflow",
     "calloc gives null if count times size overflows (C23 7.24.3.2).",
     check_calloc_overflow},
    {"reallocarray-overflow",
     "So does reallocarray, and it keeps the old block (POSIX.1-2024 realloc).",
     check_reallocarray_overflow},
    {"realloc-failure",
     "A realloc that fails leaves the old block as it was (C17 7.22.3.5).",
     check_failed_realloc},
    {"aligned-errors",
     "posix_memalign returns EINVAL for a bad alignment, and ENOMEM for an "
     "impossible size, for which the other aligned calls give null (POSIX "
     "posix_memalign).",
     check_aligned_errors},
    {"bad-alignment",
     "aligned_alloc gives null unless the alignment is a power of 2 (C17 "
     "7.22.3.1 and 6.2.8).",
     check_bad_alignment},
    {"errno",
     "A call that fails for want of memory sets errno to ENOMEM (POSIX malloc, "
     "calloc and realloc).",
     check_errno},
    {"exhaustion",
     "malloc gives null when memory runs out, and what is freed can be had "
     "again (C17 7.22.3.3 and 7.22.3.4).",
     check_exhaustion},
    {0},
};
