#include "allocators/malloc/family.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/base/record.h"

/* The family's marker function, once found. */
static any_function marker;

static bool jemalloc_control(const char *name, void *value, size_t bytes)
{
    int (*control)(const char *, void *, size_t *, void *, size_t) =
        (int (*)(const char *, void *, size_t *, void *, size_t))marker;
    return control(name, value, value ? &bytes : NULL, NULL, 0) == 0;
}

/* An option's type is not published, but a read of the wrong size fails, and
 * the value asked for tells a word from a number. */
static void jemalloc_read_back(const char *setting)
{
    int name_length = (int)strcspn(setting, "=");
    const char *asked = setting + name_length + 1;
    char name[96];
    snprintf(name, sizeof name, "opt.%.*s", name_length, setting);
    bool numeric = isdigit((unsigned char)*asked) || *asked == '-';
    bool on;
    int32_t narrow;
    int64_t wide;
    const char *word;
    if (jemalloc_control(name, &on, sizeof on))
        record_add("setting\t%s=%s", name + 4, on ? "true" : "false");
    else if (numeric && jemalloc_control(name, &narrow, sizeof narrow))
        record_add("setting\t%s=%" PRId32, name + 4, narrow);
    else if (numeric && jemalloc_control(name, &wide, sizeof wide))
        record_add("setting\t%s=%" PRId64, name + 4, wide);
    else if (!numeric && jemalloc_control(name, &word, sizeof word))
        record_add("setting\t%s=%s", name + 4, word);
}

static void jemalloc_describe(char **settings)
{
    const char *version;
    if (jemalloc_control("version", &version, sizeof version))
        record_add("fact\tversion=%.*s", (int)strcspn(version, "-"), version);
    size_t page_bytes;
    if (jemalloc_control("arenas.page", &page_bytes, sizeof page_bytes) &&
        page_bytes != (size_t)sysconf(_SC_PAGESIZE))
        record_add(
            "doubt\tcode=jemalloc-page\tmessage=this jemalloc is built for "
            "pages of %zu KiB, and the machine's are %ld KiB, so it needs more "
            "memory than a build for this machine would; give that as lib=",
            page_bytes / 1024, sysconf(_SC_PAGESIZE) / 1024);
    for (; *settings; settings++)
        jemalloc_read_back(*settings);
}

static void jemalloc_purge(void)
{
    jemalloc_control("thread.tcache.flush", NULL, 0);
    jemalloc_control("arena.4096.purge", NULL, 0); /* MALLCTL_ARENAS_ALL */
}

static int64_t jemalloc_size_bytes(void)
{
    /* Statistics are stale until the epoch is written. */
    uint64_t epoch = 1;
    ((int (*)(const char *, void *, size_t *, void *, size_t))marker)(
        "epoch", NULL, NULL, &epoch, sizeof epoch);
    size_t bytes;
    return jemalloc_control("stats.resident", &bytes, sizeof bytes)
               ? (int64_t)bytes
               : UNKNOWN;
}

static void mimalloc_describe(char **settings)
{
    (void)settings;
    /* 209 is 2.0.9, 3010 is 3.0.10 and 30401 is 3.4.1. */
    int code = ((int (*)(void))marker)();
    int major_unit = code >= 10000 ? 10000 : code >= 1000 ? 1000 : 100;
    int minor_unit = code >= 1000 ? 100 : 10;
    record_add("fact\tversion=%d.%d.%d", code / major_unit,
               code % major_unit / minor_unit, code % minor_unit);
}

static void mimalloc_purge(void)
{
    void (*collect)(bool) = (void (*)(bool))proof_lookup("mi_collect");
    if (collect)
        collect(true);
}

static void tcmalloc_describe(char **settings)
{
    (void)settings;
    int major, minor;
    const char *patch;
    ((const char *(*)(int *, int *, const char **))marker)(&major, &minor,
                                                           &patch);
    record_add("fact\tversion=%d.%d%s", major, minor, patch);
}

static void tcmalloc_purge(void)
{
    any_function release = proof_lookup("MallocExtension_ReleaseFreeMemory");
    if (release)
        release();
}

static int64_t tcmalloc_size_bytes(void)
{
    int (*get)(const char *, size_t *) =
        (int (*)(const char *, size_t *))proof_lookup(
            "MallocExtension_GetNumericProperty");
    size_t mapped, returned;
    if (!get || !get("generic.heap_size", &mapped) ||
        !get("tcmalloc.pageheap_unmapped_bytes", &returned))
        return UNKNOWN;
    return (int64_t)(mapped - returned);
}

/* Scudo and bionic share this request. */
static void purge_by_mallopt(void)
{
    enum { M_PURGE_REQUEST = -101 };
    int (*set)(int, int) = (int (*)(int, int))proof_lookup("mallopt");
    if (set)
        set(M_PURGE_REQUEST, 0);
}

/* Android sets its apps up so, but not a program that is run from a shell. */
static void bionic_prepare(void)
{
    enum { DECAY_TIME_REQUEST = -100, ZERO_INIT_REQUEST = -203 };
    int (*set)(int, int) = (int (*)(int, int))proof_lookup("mallopt");
    if (set && set(DECAY_TIME_REQUEST, 1))
        record_add("setting\tdecay-time=1");
    if (set && set(ZERO_INIT_REQUEST, 0))
        record_add("setting\tzero-init=0");
}

/* An older glibc ignores a threshold above 32 MiB, or 512 KiB on 32 bits. */
static bool ignores_threshold(size_t threshold_bytes)
{
    struct counts {
        int unused[3], mapped_blocks, more_unused[6];
    } (*count)(void) = (struct counts(*)(void))proof_lookup("mallinfo");
    const size_t old_limit_bytes = sizeof(long) > 4 ? 32 * MIB : 512 * KIB;
    if (!count || threshold_bytes <= old_limit_bytes + 64 * KIB)
        return false;
    int before = count().mapped_blocks;
    void *block = malloc(old_limit_bytes + 32 * KIB);
    bool is_mapped = count().mapped_blocks > before;
    free(block);
    return is_mapped;
}

static void glibc_describe(char **settings)
{
    static const char key[] = "mmap_threshold=";
    record_add("fact\tversion=%s", ((const char *(*)(void))marker)());
    for (; *settings; settings++)
        if (strncmp(*settings, key, strlen(key)) == 0 &&
            ignores_threshold(strtoul(*settings + strlen(key), NULL, 10)))
            record_fail("refused",
                        "this glibc ignores so large an mmap_threshold; to map "
                        "nothing singly, use mmap_max=0");
}

static void glibc_purge(void)
{
    ((int (*)(size_t))proof_lookup("malloc_trim"))(0);
}

static int64_t glibc_size_bytes(void)
{
    /* struct mallinfo2, which other libcs' headers lack. */
    struct totals {
        size_t arena_bytes, unused[3], mapped_bytes, more_unused[5];
    };
    struct totals (*get)(void) =
        (struct totals(*)(void))proof_lookup("mallinfo2");
    if (!get)
        return UNKNOWN;
    struct totals totals = get();
    return (int64_t)(totals.arena_bytes + totals.mapped_bytes);
}

/* mimalloc's own size counters are wrong in release builds. */
static const struct malloc_family families[] = {
    {"jemalloc", "mallctl", jemalloc_describe, jemalloc_purge,
     jemalloc_size_bytes},
    {"jemalloc", "je_mallctl", jemalloc_describe, jemalloc_purge,
     jemalloc_size_bytes},
    {"mimalloc", "mi_version", mimalloc_describe, mimalloc_purge, NULL},
    {"tcmalloc", "tc_version", tcmalloc_describe, tcmalloc_purge,
     tcmalloc_size_bytes},
    {"scudo", "__scudo_print_stats", NULL, purge_by_mallopt, NULL},
    {"glibc", "gnu_get_libc_version", glibc_describe, glibc_purge,
     glibc_size_bytes},
    {"bionic", "android_get_device_api_level", NULL, purge_by_mallopt, NULL,
     bionic_prepare},
};

const struct malloc_family *malloc_family_of(const char *file, const char *name)
{
    static const struct malloc_family *found;
    static bool searched;
    for (size_t i = 0; file && !searched && !found && i < COUNT_OF(families);
         i++) {
        if (name && strcmp(name, families[i].name) != 0)
            continue;
        marker = proof_lookup(families[i].marker);
        if (proof_same_file(proof_file_of(marker), file))
            found = &families[i];
    }
    searched = true;
    return found;
}

void malloc_family_prepare(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(families); i++)
        if (families[i].prepare && strcmp(name, families[i].name) == 0)
            families[i].prepare();
}
