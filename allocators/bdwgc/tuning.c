#include "allocators/bdwgc/tuning.h"

enum { MOST_USEFUL_MARKERS = 8 };

/* Neither interior-pointers=0 nor incremental=1 is tried unasked, since each
 * can break a correct program. */
static void list_switches(struct words *switches, int cpus)
{
    words_add(switches, ":batch=1");
    if (cpus > 1)
        words_add(switches, ":markers=%d", LESSER(cpus, MOST_USEFUL_MARKERS));
}

/* The collector overshoots its target, so aim well below the limit. */
static void list_pause_targets(struct words *keys, int64_t max_pause_ns)
{
    static const int divisors[] = {2, 8};
    for (size_t i = 0; i < COUNT_OF(divisors); i++) {
        int64_t target_ms = GREATER(max_pause_ns / divisors[i] / MS_NS, 1);
        words_add(keys, ":pause-target=%s",
                  units_exact_time((uint64_t)(target_ms * MS_NS)).text);
    }
}

const struct heap_tuning bdwgc_tuning = {
    .initial_heap_key = "initial-heap",
    .list_switches = list_switches,
    .list_pause_targets = list_pause_targets,
    .growth_rules = {":free-space-divisor=1", ":free-space-divisor=8"},
};
