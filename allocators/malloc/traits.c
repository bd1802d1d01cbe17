/* The mallocs that the malloc backend serves. A new one is one row. */
#include <strings.h>

#include "allocators/traits.h"

#if defined(__x86_64__)
#define CLANG_ARCH "x86_64"
#elif defined(__aarch64__)
#define CLANG_ARCH "aarch64"
#elif defined(__arm__)
#define CLANG_ARCH "armhf"
#else
#define CLANG_ARCH "*"
#endif

static const struct backend backend = {
    .name = "malloc",
    .says = "malloc",
    .takes_library = true,
    .serves_malloc = true,
    .serves_programs = true,
};

#define MOST_BYTES (sizeof(size_t) > 4 ? 1024 * GIB : 2 * GIB)

/* glibc silently ignores a name or a value that it does not like. */
static const struct param glibc_settings[] = {
    COUNT_SETTING("arena_max", 1, 65536, "the most arenas"),
    COUNT_SETTING("arena_test", 1, 65536,
                  "arenas made before CPUs are counted"),
    COUNT_SETTING("hugetlb", 0, 2,
                  "1: transparent huge pages; 2: reserved ones"),
    COUNT_SETTING("mmap_max", 0, INT32_MAX, "the most blocks mapped singly"),
    SIZE_SETTING("mmap_threshold", 0, MOST_BYTES,
                 "map blocks of this size singly"),
    SIZE_SETTING("mxfast", 0, 20 * sizeof(size_t),
                 "the largest block in a fast bin"),
    COUNT_SETTING("perturb", 0, 255, "fill blocks with this byte"),
    COUNT_SETTING("tcache_count", 0, 65535,
                  "blocks of each size cached by a thread"),
    SIZE_SETTING("tcache_max", 0, 4 * MIB,
                 "the largest block cached by a thread"),
    COUNT_SETTING("tcache_unsorted_limit", 0, INT32_MAX,
                  "unsorted blocks examined to fill the cache"),
    SIZE_SETTING("top_pad", 0, MOST_BYTES,
                 "extra memory taken when the heap grows"),
    SIZE_SETTING("trim_threshold", 0, MOST_BYTES,
                 "free memory at the top before it is returned"),
    {0},
};

static const struct variable glibc_variables[] = {
    {"GLIBC_TUNABLES", VARIABLE_TEXT},
    {"MALLOC_ARENA_MAX", VARIABLE_NUMBER},
    {"MALLOC_ARENA_TEST", VARIABLE_NUMBER},
    {"MALLOC_CHECK_", VARIABLE_NUMBER},
    {"MALLOC_MMAP_MAX_", VARIABLE_NUMBER},
    {"MALLOC_MMAP_THRESHOLD_", VARIABLE_NUMBER},
    {"MALLOC_PERTURB_", VARIABLE_NUMBER},
    {"MALLOC_TOP_PAD_", VARIABLE_NUMBER},
    {"MALLOC_TRIM_THRESHOLD_", VARIABLE_NUMBER},
    {"MALLOC_TRACE", VARIABLE_TEXT},
    {0},
};

static const struct variable tcmalloc_variables[] = {
    {"TCMALLOC_DEVMEM_LIMIT", VARIABLE_NUMBER},
    {"TCMALLOC_DEVMEM_START", VARIABLE_NUMBER},
    {"TCMALLOC_HEAP_LIMIT_MB", VARIABLE_NUMBER},
    {"TCMALLOC_LARGE_ALLOC_REPORT_THRESHOLD", VARIABLE_NUMBER},
    {"TCMALLOC_MAX_TOTAL_THREAD_CACHE_BYTES", VARIABLE_NUMBER},
    {"TCMALLOC_MEMFS_LIMIT_MB", VARIABLE_NUMBER},
    {"TCMALLOC_OVERRIDE_PAGESIZE", VARIABLE_NUMBER},
    {"TCMALLOC_SAMPLE_PARAMETER", VARIABLE_NUMBER},
    {"TCMALLOC_TRANSFER_NUM_OBJ", VARIABLE_NUMBER},
    {"TCMALLOC_AGGRESSIVE_DECOMMIT", VARIABLE_SWITCH},
    {"TCMALLOC_DISABLE_MEMORY_RELEASE", VARIABLE_SWITCH},
    {"TCMALLOC_MEMFS_ABORT_ON_FAIL", VARIABLE_SWITCH},
    {"TCMALLOC_MEMFS_DISABLE_FALLBACK", VARIABLE_SWITCH},
    {"TCMALLOC_MEMFS_IGNORE_MMAP_FAIL", VARIABLE_SWITCH},
    {"TCMALLOC_MEMFS_MALLOC_PATH", VARIABLE_TEXT},
    {"TCMALLOC_MEMFS_MAP_PRIVATE", VARIABLE_SWITCH},
    {"TCMALLOC_RELEASE_RATE", VARIABLE_TEXT},
    {"TCMALLOC_SKIP_MMAP", VARIABLE_SWITCH},
    {"TCMALLOC_SKIP_SBRK", VARIABLE_SWITCH},
    {"TCMALLOC_STACKTRACE_METHOD", VARIABLE_TEXT},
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

/* glibc trims only the top of a heap, but unmaps at once a block that it mapped
 * singly. */
static const struct tunable glibc_tunables[] = {
    {":mmap_threshold=16K", ACTS_ON_IDLE | ACTS_ON_HOLES},
    {":arena_max=1", ACTS_ON_TIME | ACTS_ON_IDLE | ACTS_ON_HOLES},
    {":trim_threshold=128K", ACTS_ON_IDLE},
    {":mmap_threshold=64K", ACTS_ON_IDLE},
    {":tcache_count=0:mxfast=0", ACTS_ON_IDLE | ACTS_ON_HOLES},
    {":tcache_count=4096", ACTS_ON_TIME},
    {":mmap_threshold=16M:trim_threshold=1G:top_pad=4M", ACTS_ON_TIME},
    {":hugetlb=1", ACTS_ON_TIME},
    {0},
};

/* Without its background thread, jemalloc purges only while it is being called.
 */
static const struct tunable jemalloc_tunables[] = {
    {":dirty_decay_ms=0", ACTS_ON_IDLE},
    {":dirty_decay_ms=200:background_thread=true", ACTS_ON_IDLE},
    {":narenas=1", ACTS_ON_TIME | ACTS_ON_IDLE | ACTS_ON_HOLES},
    {":tcache=false", ACTS_ON_IDLE | ACTS_ON_HOLES},
    {":dirty_decay_ms=-1:oversize_threshold=0", ACTS_ON_TIME},
    {":thp=always", ACTS_ON_TIME},
    {0},
};

/* Version 2.1 renamed decommit to purge. */
static const struct tunable mimalloc_tunables[] = {
    {":decommit_delay=0", ACTS_ON_IDLE},
    {":purge_delay=0", ACTS_ON_IDLE},
    {":segment_decommit_delay=0", ACTS_ON_IDLE},
    {":abandoned_page_decommit=1", ACTS_ON_IDLE},
    {":abandoned_page_purge=1", ACTS_ON_IDLE},
    {":allow_decommit=0", ACTS_ON_TIME},
    {":purge_delay=-1", ACTS_ON_TIME},
    {0},
};

static const struct tunable tcmalloc_tunables[] = {
    {":aggressive_decommit=1", ACTS_ON_IDLE},
    {":release_rate=10", ACTS_ON_IDLE},
    {":max_total_thread_cache_bytes=1M", ACTS_ON_IDLE | ACTS_ON_HOLES},
    {":release_rate=0", ACTS_ON_TIME},
    {0},
};

/* Its other settings would weaken its hardening. */
static const struct tunable scudo_tunables[] = {
    {":release_to_os_interval_ms=0", ACTS_ON_IDLE},
    {":release_to_os_interval_ms=100", ACTS_ON_IDLE},
    {":release_to_os_interval_ms=-1", ACTS_ON_TIME},
    {0},
};

/* The keys of glibc_settings are glibc's, and another C library would ignore
 * them. */
static bool check_libc(const struct known_allocator *known,
                       const char *typed_name, bool has_settings,
                       const char *family, struct error *err)
{
    (void)known;
    bool needs_glibc = has_settings || strcasecmp(typed_name, "glibc") == 0;
    if (needs_glibc && !text_equal(family, "glibc"))
        return error_set(
            err,
            "this system's malloc is not glibc's; use plain --alloc=system");
    return true;
}

static bool check_same_family(const struct known_allocator *known,
                              const char *typed_name, bool has_settings,
                              const char *family, struct error *err)
{
    (void)typed_name;
    (void)has_settings;
    if (family && !text_equal(family, known->name))
        return error_set(err,
                         "that library is %s, not %s; give its path alone, or "
                         "the right name",
                         family, known->name);
    return true;
}

const struct known_allocator allocator_system = {
    .name = "system",
    .aliases = {"malloc", "glibc"},
    .summary = "the C library's malloc",
    .backend = &backend,
    .remedy = "run make",
    .variables = {"GLIBC_TUNABLES", "MALLOC_"},
    .variable_list = glibc_variables,
    .settings = {SETTINGS_JOINED, "GLIBC_TUNABLES", "", "glibc.malloc.", "=",
                 ":", .params = glibc_settings,
                 .unlisted_name = "glibc.malloc.check"},
    .spans = {{"hugetlb", .since = "2.35"},
              {"tcache_max", 129 * sizeof(size_t), "2.42"},
              {"mxfast", .until = "2.43"}},
    .tunables = glibc_tunables,
    .trim_call = "malloc_trim(0) five times a second",
    .is_libc = true,
    .check_family = check_libc,
};

const struct known_allocator allocator_jemalloc = {
    .name = "jemalloc",
    .summary = "the malloc of FreeBSD and of Android 5 to 10",
    .backend = &backend,
    .package = "libjemalloc2",
    .libraries = {"libjemalloc.so.2"},
    .prefix = "je_",
    .variables = {"MALLOC_CONF=", "JE_MALLOC_CONF="},
    .settings = {SETTINGS_JOINED, "MALLOC_CONF", "abort_conf:true,", "", ":",
                 ",", .complaint = "<jemalloc>: ",
                 .remarks = {"malloc_conf #", "-- Set conf value"}},
    .tunables = jemalloc_tunables,
    .check_family = check_same_family,
};

const struct known_allocator allocator_mimalloc = {
    .name = "mimalloc",
    .summary = "Microsoft's malloc",
    .backend = &backend,
    .package = "libmimalloc-dev",
    .libraries = {"libmimalloc.so.3", "libmimalloc.so.2", "libmimalloc.so.1"},
    .prefix = "mi_",
    .variables = {"MIMALLOC_", "mimalloc_"},
    .settings = {SETTINGS_VARIABLES, "MIMALLOC_",
                 .complaint = "warning: environment option",
                 .listing_variable = "MIMALLOC_VERBOSE=1"},
    .spans = {{"abandoned_page_purge", .until = "3"}},
    .tunables = mimalloc_tunables,
    .check_family = check_same_family,
};

const struct known_allocator allocator_tcmalloc = {
    .name = "tcmalloc",
    .summary = "the malloc of gperftools",
    .backend = &backend,
    .package = "libtcmalloc-minimal4",
    .libraries = {"libtcmalloc_minimal.so.4", "libtcmalloc.so.4"},
    .prefix = "tc_",
    .variables = {"TCMALLOC_"},
    .variable_list = tcmalloc_variables,
    .settings = {SETTINGS_VARIABLES, "TCMALLOC_", .params = tcmalloc_settings,
                 .fraction_key = "release_rate"},
    .tunables = tcmalloc_tunables,
    .check_family = check_same_family,
};

const struct known_allocator allocator_scudo = {
    .name = "scudo",
    .summary = "LLVM's hardened malloc, used since Android 11",
    .backend = &backend,
    .remark =
        "This Scudo has LLVM's default configuration. Android builds it with "
        "other size classes and caches, so measure that on a device.",
    .package = "libclang-rt-dev",
    .libraries = {"/usr/lib/llvm-*/lib/clang/*/lib/linux/"
                  "libclang_rt.scudo_standalone-" CLANG_ARCH ".so"},
    .variables = {"SCUDO_OPTIONS="},
    .settings = {SETTINGS_JOINED, "SCUDO_OPTIONS", "", "", "=", " ",
                 .complaint = "Scudo ", .cased_prefix = "GWP_ASAN_"},
    .tunables = scudo_tunables,
    .check_family = check_same_family,
};

const struct known_allocator allocator_tbb = {
    .name = "tbb",
    .aliases = {"tbbmalloc"},
    .summary = "the scalable malloc of oneTBB",
    .backend = &backend,
    .package = "libtbbmalloc2",
    .libraries = {"libtbbmalloc_proxy.so.2"},
    .variables = {"TBB_MALLOC_"},
};

const struct known_allocator allocator_by_path = {
    .name = "library",
    .backend = &backend,
    .remedy = "run make",
};
