#include "allocators/catalog.h"

#include <strings.h>

#if defined(__x86_64__)
#define CLANG_ARCH "x86_64"
#elif defined(__aarch64__)
#define CLANG_ARCH "aarch64"
#elif defined(__arm__)
#define CLANG_ARCH "armhf"
#else
#define CLANG_ARCH "*"
#endif

#define SIZE_SETTING(key, least, most, text)                                   \
    {                                                                          \
        .name = (key), .type = PARAM_BYTES, .min = (least), .max = (most),     \
        .help = (text)                                                         \
    }
#define COUNT_SETTING(key, least, most, text)                                  \
    {                                                                          \
        .name = (key), .min = (least), .max = (most), .help = (text)           \
    }
#define SWITCH_SETTING(key, text)                                              \
    {                                                                          \
        .name = (key), .type = PARAM_SWITCH, .help = (text)                    \
    }

static const struct param bdwgc_settings[] = {
    SIZE_SETTING("heap", 256 * KIB, 1024 * GIB,
                 "a fixed heap: a size, or a multiple of live data such as 3x"),
    SIZE_SETTING("initial-heap", 256 * KIB, 1024 * GIB,
                 "the heap at the start"),
    SIZE_SETTING("max-heap", 256 * KIB, 1024 * GIB,
                 "the most that it may grow to"),
    COUNT_SETTING("free-space-divisor", 1, 1000,
                  "higher collects more often, in less memory"),
    COUNT_SETTING("markers", 1, 16,
                  "threads that mark, the collecting one included"),
    SWITCH_SETTING("incremental", "collect incrementally and by generations"),
    {.name = "pause-target",
     .type = PARAM_TIME,
     .min = US_NS,
     .max = 10 * MINUTE_NS,
     .help = "with incremental=1, the pause to aim for"},
    SWITCH_SETTING("interior-pointers",
                   "a pointer into a block keeps it alive"),
    SWITCH_SETTING("batch", "take small blocks a batch at a time"),
    {0},
};

#define RETRY_CALL "GC_set_max_retries(2); /* or the cap is met too early */"
#define CAP_CAUTION                                                            \
    "a program that needs more than this heap runs out of memory."

const struct collector_key collector_keys[] = {
    {"heap",
     NULL,
     {"GC_INITIAL_HEAP_SIZE", "GC_MAXIMUM_HEAP_SIZE"},
     RETRY_CALL,
     CAP_CAUTION},
    {"initial-heap", NULL, {"GC_INITIAL_HEAP_SIZE"}},
    {"max-heap", NULL, {"GC_MAXIMUM_HEAP_SIZE"}, RETRY_CALL, CAP_CAUTION},
    {"free-space-divisor", NULL, {"GC_FREE_SPACE_DIVISOR"}},
    {"markers",
     NULL,
     {"GC_MARKERS"},
     "GC_start_mark_threads(); /* if it has one thread and markers > 1 */",
     "more markers save time only where there are idle CPUs for them."},
    {"incremental",
     "0",
     {"GC_ENABLE_INCREMENTAL"},
     .caution = "not safe for every program: where it works by mprotect, a "
                "system call that writes to a scanned block fails."},
    {"pause-target", NULL, {"GC_PAUSE_TIME_TARGET"}},
    {"interior-pointers", "1",
     .call = "GC_set_all_interior_pointers(0); /* before GC_INIT */",
     .caution = "not safe for every program: each live block needs a pointer "
                "to its first byte."},
    {"batch", "0",
     .call =
         "GC_malloc_many(size); /* hand out its list, one for each thread */"},
    {0},
};

/* glibc silently ignores a name or a value that it does not like. */
static const struct param glibc_settings[] = {
    COUNT_SETTING("arena_max", 1, 65536, "the most arenas"),
    COUNT_SETTING("arena_test", 1, 65536,
                  "arenas made before CPUs are counted"),
    COUNT_SETTING("hugetlb", 0, 2,
                  "1: transparent huge pages; 2: reserved ones"),
    COUNT_SETTING("mmap_max", 0, INT32_MAX, "the most blocks mapped singly"),
    SIZE_SETTING("mmap_threshold", 0, 4 * MIB * sizeof(long),
                 "map blocks of this size singly"),
    SIZE_SETTING("mxfast", 0, 20 * sizeof(size_t),
                 "the largest block in a fast bin"),
    COUNT_SETTING("perturb", 0, 255, "fill blocks with this byte"),
    COUNT_SETTING("tcache_count", 0, 65535,
                  "blocks of each size cached by a thread"),
    SIZE_SETTING("tcache_max", 0, 129 * sizeof(size_t),
                 "the largest block cached by a thread"),
    COUNT_SETTING("tcache_unsorted_limit", 0, INT32_MAX,
                  "unsorted blocks examined to fill the cache"),
    SIZE_SETTING("top_pad", 0, 2 * GIB,
                 "extra memory taken when the heap grows"),
    SIZE_SETTING("trim_threshold", 0, 2 * GIB,
                 "free memory at the top before it is returned"),
    {0},
};

static const struct param tcmalloc_settings[] = {
    SWITCH_SETTING("aggressive_decommit", "return free pages at once"),
    SWITCH_SETTING("disable_memory_release", "never return free pages"),
    COUNT_SETTING("heap_limit_mb", 0, INT32_MAX, "the largest heap, in MiB"),
    SIZE_SETTING("max_total_thread_cache_bytes", 0, GIB,
                 "cached by all threads"),
    COUNT_SETTING("release_rate", 0, 1000, "how fast free pages are returned"),
    SWITCH_SETTING("skip_mmap", "take no memory from mmap"),
    SWITCH_SETTING("skip_sbrk", "take no memory from sbrk"),
    COUNT_SETTING("transfer_num_obj", 2, 32768,
                  "blocks moved between caches at once"),
    {0},
};

const struct known_allocator catalog[] = {
    {
        .name = "system",
        .aliases = {"malloc", "glibc"},
        .summary = "the C library's malloc",
        .backend = "malloc",
        .remedy = "run make",
        .variables = {"GLIBC_TUNABLES", "MALLOC_"},
        .settings = {SETTINGS_JOINED, "GLIBC_TUNABLES", "", "glibc.malloc.",
                     "=", ":", .params = glibc_settings},
        .tuning = {":tcache_count=4096",
                   ":mmap_threshold=16M:trim_threshold=1G:top_pad=4M",
                   ":arena_max=1", ":hugetlb=1"},
    },
    {
        .name = "bdwgc",
        .aliases = {"boehm"},
        .summary = "the Boehm-Demers-Weiser collector",
        .backend = "bdwgc",
        .remedy = "install libgc-dev, then run make",
        .variables = {"GC_"},
        .settings = {SETTINGS_CALLS, .params = bdwgc_settings},
    },
    {
        .name = "jemalloc",
        .summary = "the malloc of FreeBSD and of Android 5 to 10",
        .backend = "malloc",
        .package = "libjemalloc2",
        .libraries = {"libjemalloc.so.2"},
        .prefix = "je_",
        .variables = {"MALLOC_CONF", "JE_MALLOC_CONF"},
        .settings = {SETTINGS_JOINED, "MALLOC_CONF", "abort_conf:true,", "",
                     ":", ",", .complaint = "<jemalloc>: "},
        .tuning = {":dirty_decay_ms=-1:oversize_threshold=0",
                   ":dirty_decay_ms=0:narenas=1", ":thp=always"},
    },
    {
        .name = "mimalloc",
        .summary = "Microsoft's malloc",
        .backend = "malloc",
        .package = "libmimalloc-dev",
        .libraries = {"libmimalloc.so.3", "libmimalloc.so.2",
                      "libmimalloc.so.1"},
        .prefix = "mi_",
        .variables = {"MIMALLOC_", "mimalloc_"},
        .settings = {SETTINGS_VARIABLES, "MIMALLOC_",
                     .complaint = "warning: environment option",
                     .listing_variable = "MIMALLOC_VERBOSE=1"},
        .tuning = {":decommit_delay=0", ":allow_decommit=0", ":purge_delay=0",
                   ":purge_delay=-1"},
    },
    {
        .name = "tcmalloc",
        .summary = "the malloc of gperftools",
        .backend = "malloc",
        .package = "libtcmalloc-minimal4",
        .libraries = {"libtcmalloc_minimal.so.4", "libtcmalloc.so.4"},
        .prefix = "tc_",
        .variables = {"TCMALLOC_"},
        .settings = {SETTINGS_VARIABLES, "TCMALLOC_",
                     .params = tcmalloc_settings},
        .tuning = {":release_rate=0", ":aggressive_decommit=1"},
    },
    {
        .name = "scudo",
        .summary = "LLVM's hardened malloc, used since Android 11",
        .backend = "malloc",
        .package = "libclang-rt-dev",
        .libraries = {"/usr/lib/llvm-*/lib/clang/*/lib/linux/"
                      "libclang_rt.scudo_standalone-" CLANG_ARCH ".so"},
        .variables = {"SCUDO_OPTIONS"},
        .settings = {SETTINGS_JOINED, "SCUDO_OPTIONS", "", "", "=", " ",
                     .complaint = "Scudo "},
    },
    {
        .name = "musl",
        .summary = "the malloc of musl, in a static worker",
        .backend = "musl",
        .remedy = "install musl-tools, then run make",
    },
    {
        .name = "pool",
        .summary = "free lists: the workload's own cost, never ranked",
        .backend = "pool",
        .remedy = "run make",
    },
    {0},
};

const struct known_allocator catalog_unknown = {
    .name = "library", .backend = "malloc", .remedy = "run make"};

const struct known_allocator *catalog_find(const char *name)
{
    for (const struct known_allocator *known = catalog; known->name; known++) {
        if (strcasecmp(known->name, name) == 0)
            return known;
        for (size_t i = 0; i < COUNT_OF(known->aliases); i++)
            if (known->aliases[i] && strcasecmp(known->aliases[i], name) == 0)
                return known;
    }
    return NULL;
}

const struct known_allocator *catalog_reader_of(const char *assignment)
{
    /* The longest match: MALLOC_CONF is jemalloc's, other MALLOC_ glibc's. */
    const struct known_allocator *reader = NULL;
    size_t longest = 0;
    for (const struct known_allocator *known = catalog; known->name; known++) {
        for (size_t i = 0;
             i < COUNT_OF(known->variables) && known->variables[i]; i++) {
            size_t length = strlen(known->variables[i]);
            if (length > longest &&
                strncmp(assignment, known->variables[i], length) == 0) {
                longest = length;
                reader = known;
            }
        }
    }
    return reader;
}
