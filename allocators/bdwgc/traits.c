/* What the driver knows of bdwgc, and the keys of its SPEC. */
#include <stdlib.h>

#include "allocators/bdwgc/advice.h"
#include "allocators/bdwgc/tuning.h"

static const struct param bdwgc_settings[] = {
    HEAP_SETTING,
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

static const struct variable bdwgc_variables[] = {
    {"GC_INITIAL_HEAP_SIZE", VARIABLE_SIZE},
    {"GC_MAXIMUM_HEAP_SIZE", VARIABLE_SIZE},
    {"GC_FREE_SPACE_DIVISOR", VARIABLE_NUMBER},
    {"GC_FULL_FREQUENCY", VARIABLE_NUMBER},
    {"GC_LARGE_ALLOC_WARN_INTERVAL", VARIABLE_NUMBER},
    {"GC_MARKERS", VARIABLE_NUMBER},
    {"GC_NPROCS", VARIABLE_NUMBER},
    {"GC_PAUSE_TIME_TARGET", VARIABLE_NUMBER},
    {"GC_UNMAP_THRESHOLD", VARIABLE_NUMBER},
    {"GC_ABORT_ON_LEAK", VARIABLE_FLAG},
    {"GC_ALL_INTERIOR_POINTERS", VARIABLE_FLAG},
    {"GC_BACKTRACES", VARIABLE_TEXT},
    {"GC_DISABLE_INCREMENTAL", VARIABLE_FLAG},
    {"GC_DONT_GC", VARIABLE_FLAG},
    {"GC_DUMP_REGULARLY", VARIABLE_FLAG},
    {"GC_ENABLE_INCREMENTAL", VARIABLE_FLAG},
    {"GC_FINDLEAK_DELAY_FREE", VARIABLE_FLAG},
    {"GC_FIND_LEAK", VARIABLE_FLAG},
    {"GC_FORCE_UNMAP_ON_GCOLLECT", VARIABLE_NUMBER},
    {"GC_IGNORE_GCJ_INFO", VARIABLE_FLAG},
    {"GC_LOG_FILE", VARIABLE_TEXT},
    {"GC_LOOP_ON_ABORT", VARIABLE_FLAG},
    {"GC_NO_BLACKLIST_WARNING", VARIABLE_FLAG},
    {"GC_ONLY_LOG_TO_FILE", VARIABLE_NUMBER},
    {"GC_PRINT_ADDRESS_MAP", VARIABLE_FLAG},
    {"GC_PRINT_BACK_HEIGHT", VARIABLE_FLAG},
    {"GC_PRINT_STATS", VARIABLE_FLAG},
    {"GC_PRINT_VERBOSE_STATS", VARIABLE_FLAG},
    {"GC_RETRY_SIGNALS", VARIABLE_NUMBER},
    {"GC_TRACE", VARIABLE_TEXT},
    {"GC_USE_ENTIRE_HEAP", VARIABLE_FLAG},
    {"GC_USE_GETWRITEWATCH", VARIABLE_NUMBER},
    {0},
};

static bool check_settings(const struct words *settings, bool has_fixed_heap,
                           struct error *err)
{
    const char *initial = words_value(settings, "initial-heap");
    const char *max = words_value(settings, "max-heap");
    if (has_fixed_heap && (initial || max))
        return error_set(err, "heap= fixes the heap; drop it, or drop "
                              "initial-heap= and max-heap=");
    if (initial && max && strtoull(initial, NULL, 10) > strtoull(max, NULL, 10))
        return error_set(err, "initial-heap is above max-heap");
    if (words_value(settings, "pause-target") &&
        !text_equal(words_value(settings, "incremental"), "1"))
        return error_set(
            err, "pause-target has no effect without incremental=1; add that");
    return true;
}

static const struct tunable tunables[] = {
    {":free-space-divisor=20", ACTS_ON_IDLE},
    {":free-space-divisor=8", ACTS_ON_IDLE},
    {":free-space-divisor=5", ACTS_ON_IDLE},
    {":env=GC_UNMAP_THRESHOLD=1", ACTS_ON_IDLE},
    {0},
};

static const struct backend backend = {
    .name = "bdwgc",
    .says = "bdwgc",
    .collects = true,
    .takes_library = true,
    .serves_programs = true,
    .hidden_pause_key = "incremental",
    .program = &bdwgc_program_support,
    .tuning = &bdwgc_tuning,
};

const struct known_allocator allocator_bdwgc = {
    .name = "bdwgc",
    .aliases = {"boehm"},
    .summary = "the Boehm-Demers-Weiser collector",
    .backend = &backend,
    .remedy = "install libgc-dev, then run make",
    .variables = {"GC_"},
    .variable_list = bdwgc_variables,
    .settings = {SETTINGS_CALLS, .params = bdwgc_settings,
                 .check = check_settings},
    .tunables = tunables,
    .trim_call = "GC_gcollect_and_unmap() twice a second",
};
