/* The raw samples of one worker process. Members are named as in the result
 * file, and fork.c says what each means. */
#ifndef GCBENCH_MODEL_FORK_H
#define GCBENCH_MODEL_FORK_H

#include "harness/base/memory.h"
#include "harness/base/units.h"
#include "harness/model/parts.h"

enum status {
    STATUS_OK,
    STATUS_OOM,
    STATUS_OVER_LIMIT,
    STATUS_CRASHED,
    STATUS_TIMEOUT,
    STATUS_INVALID,
    STATUS_INTERRUPTED,
    STATUS_UNSUPPORTED,
    STATUS_OVERLOADED
};

extern const char *const status_names[];

struct bucket {
    int64_t value_ns, count;
};

struct phase_sample {
    char *name;
    int64_t depth, size_bytes, trees, check, threads;
    int64_t ops, wall_ns, cpu_ns, collections;
};

struct iteration {
    bool warmup;
    int64_t passes, wall_ns, cpu_ns, waiting_ns, ops, allocated_bytes;
    int64_t collections, gc_ns, stall_ns;
    int64_t minor_faults, major_faults, voluntary_switches,
        involuntary_switches;
    int64_t moves, moved_bytes;
    int64_t cycles, instructions, cache_misses, branch_misses;
    int64_t latency_total_ns, latency_max_ns;
    int64_t releases, release_total_ns, release_max_ns;
    struct bucket *latency;
    size_t latency_count;
    int64_t request_max_ns;
    struct bucket *requests;
    size_t request_bucket_count;
    struct phase_sample *phases;
    size_t phase_count;
};

struct pause {
    int64_t at_ns, duration_ns, collection, heap_bytes, measured_at_ns;
};

struct moment {
    int64_t at_ns, rss_bytes;
};

struct vitals {
    int64_t at_ns, passes, rss_bytes, live_bytes, heap_bytes, reachable_bytes;
    int64_t mapped_bytes, counts;
    struct memory_parts *parts;
};

struct holder {
    char *name;
    int64_t first_bytes, live_bytes;
};

enum site_kind { SITE_BLOCKS, SITE_MAPS, SITE_STACKS, SITE_KINDS };

struct site {
    char *function, *location, *callers;
    double growth_bytes_per_second;
    int64_t live_bytes;
    enum maybe lost;
    enum site_kind kind;
};

struct fork {
    int64_t order, round;
    enum status status;
    char *message, *checksum, *counters_missing;
    json_t *scores;
    int64_t exit_status;
    int64_t elapsed_ns, clock_ns, jitter_bytes, threads;
    int64_t peak_rss_bytes, peak_live_bytes, final_live_bytes;
    int64_t heap_bytes, lazy_free_bytes, kept_rss_bytes, purged_rss_bytes;
    int64_t placed_blocks, shared_own_blocks, shared_handed_blocks;
    int64_t idle_rss_bytes, typical_rss_bytes;
    int64_t pause_max_ns, paused_in_1ms_ns, paused_in_10ms_ns,
        paused_in_100ms_ns;
    int64_t pauses_dropped, timeline_dropped;
    struct iteration *iterations;
    size_t iteration_count;
    struct bucket *pause_histogram;
    size_t pause_bucket_count;
    struct pause *pauses;
    size_t pause_count;
    struct moment *timeline;
    size_t moment_count;
    struct vitals *vitals;
    size_t vitals_count;
    struct holder *holders;
    size_t holder_count;
    struct site *sites;
    size_t site_count;
    int64_t more_sites;
    double rounding;
    char *blind_spot;
    enum maybe miscounted;
    int64_t reachable_bytes, recounted_bytes, finalized_bytes;
    enum maybe recounted_at_exit, finalizers_waited;
};

extern const struct shape bucket_shape, phase_shape, iteration_shape,
    pause_shape, vitals_shape, holder_shape, site_shape, fork_shape;

static inline double iteration_passes(const struct iteration *iteration)
{
    return iteration->passes > 0 ? (double)iteration->passes : 1;
}

/* "top-down 12", or "buffer 16.0 MiB". */
struct brief phase_title(const struct phase_sample *phase);

/* The first measured iteration, or NULL. */
const struct iteration *fork_first_measured(const struct fork *fork);

/* Adds buckets to a list that is sorted by value, and keeps it so. */
void buckets_merge(struct bucket **sum, size_t *sum_count,
                   const struct bucket *more, size_t more_count);

/* The smallest value with `share` of the count at or below it; NaN if the
 * list is empty. */
double buckets_quantile(const struct bucket *buckets, size_t count,
                        double share);

#endif
