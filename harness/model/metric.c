#include "harness/model/metric.h"

#include <math.h>
#include <string.h>

static double known(int64_t sample)
{
    return sample < 0 ? NAN : (double)sample;
}

static double sample_of(const struct metric *metric, const void *item)
{
    return known(
        *(const int64_t *)(const void *)((const char *)item + metric->offset));
}

static double per_pass(const struct metric *metric,
                       const struct iteration *iteration)
{
    return sample_of(metric, iteration) / iteration_passes(iteration);
}

/* Waiting is read just outside the timing, and so may be a little too much. */
static double own_per_pass(const struct metric *metric,
                           const struct iteration *iteration)
{
    (void)metric;
    if (iteration->waiting_ns == UNKNOWN)
        return NAN;
    int64_t least_ns = LESSER(iteration->cpu_ns, iteration->wall_ns);
    int64_t own_ns =
        GREATER(iteration->wall_ns - iteration->waiting_ns, least_ns);
    return known(own_ns) / iteration_passes(iteration);
}

static double per_op(const struct metric *metric,
                     const struct iteration *iteration)
{
    return sample_of(metric, iteration) / known(iteration->ops);
}

static double share_of_wall(const struct metric *metric,
                            const struct iteration *iteration)
{
    return sample_of(metric, iteration) / known(iteration->wall_ns);
}

static double per_second(const struct metric *metric,
                         const struct iteration *iteration)
{
    return share_of_wall(metric, iteration) * (double)SECOND_NS;
}

static double of_fork(const struct metric *metric, const struct fork *fork)
{
    return sample_of(metric, fork);
}

static double share_of_placed(const struct metric *metric,
                              const struct fork *fork)
{
    return of_fork(metric, fork) / (double)fork->placed_blocks;
}

static double over_live(const struct metric *metric, const struct fork *fork)
{
    return sample_of(metric, fork) / known(fork->peak_live_bytes);
}

static double beside_kept(const struct metric *metric, const struct fork *fork)
{
    return fork->kept_rss_bytes < 0 ? NAN : sample_of(metric, fork);
}

/* Only of a runtime, whose first pass is slowed by its compiler unless it keeps
 * a pace. */
static double first_pass(const struct metric *metric, const struct fork *fork)
{
    bool is_runtime = fork->idle_rss_bytes != UNKNOWN;
    return is_runtime && fork->iteration_count > 0 &&
                   fork->iterations[fork->iteration_count - 1]
                           .request_bucket_count == 0
               ? per_pass(metric, fork->iterations)
               : NAN;
}

static double utilisation(const struct metric *metric, const struct fork *fork)
{
    return 1 - sample_of(metric, fork) / metric->number;
}

static double pause_quantile(const struct metric *metric,
                             const struct fork *fork)
{
    return buckets_quantile(fork->pause_histogram, fork->pause_bucket_count,
                            metric->number);
}

static double latency_quantile(const struct metric *metric,
                               const struct fork *fork)
{
    struct bucket *all = NULL;
    size_t count = 0;
    bool of_requests = metric->topic == TOPIC_REQUESTS;
    for (const struct iteration *at = fork->iterations;
         at < END_OF(fork->iterations, fork->iteration_count); at++)
        if (!at->warmup)
            buckets_merge(
                &all, &count, of_requests ? at->requests : at->latency,
                of_requests ? at->request_bucket_count : at->latency_count);
    double value = buckets_quantile(all, count, metric->number);
    free(all);
    return value;
}

static double slowest_call(const struct metric *metric, const struct fork *fork)
{
    double max_ns = NAN;
    for (size_t i = 0; i < fork->iteration_count; i++)
        if (!fork->iterations[i].warmup)
            max_ns = fmax(max_ns, sample_of(metric, &fork->iterations[i]));
    return max_ns;
}

/* A collector makes no releases, so the clock's cost is taken out of them. */
static double latency_with_releases(const struct metric *metric,
                                    const struct fork *fork)
{
    (void)metric;
    double total_ns = 0, ops = 0;
    for (const struct iteration *at = fork->iterations;
         at < END_OF(fork->iterations, fork->iteration_count); at++) {
        if (at->warmup)
            continue;
        double clock_ns = known(at->releases) * known(fork->clock_ns);
        double release_ns = known(at->release_total_ns) - clock_ns;
        total_ns +=
            known(at->latency_total_ns) + (release_ns < 0 ? 0 : release_ns);
        ops += known(at->ops);
    }
    return total_ns / ops;
}

#define ITERATION(how, member)                                                 \
    .of_iteration = (how), .offset = offsetof(struct iteration, member)
#define FORK(how, member)                                                      \
    .of_fork = (how), .offset = offsetof(struct fork, member)
#define SLOWEST(member)                                                        \
    .of_fork = slowest_call, .offset = offsetof(struct iteration, member)
#define QUANTILE(how, share) .of_fork = (how), .number = (share)
#define MMU(member, window_ns)                                                 \
    FORK(utilisation, member), .number = (window_ns), .higher_is_better = true

const struct metric metric_list[] = {
    {"wall_ns", "Time", UNIT_NS, TOPIC_SCORE, ITERATION(per_pass, wall_ns)},
    {"ops_per_second", "Throughput", UNIT_PER_SECOND, TOPIC_SCORE,
     ITERATION(per_second, ops), .higher_is_better = true},
    {"latency_mean_ns", "Mean latency", UNIT_NS, TOPIC_SCORE,
     ITERATION(per_op, latency_total_ns)},

    {"latency_p50_ns", "p50", UNIT_NS, TOPIC_LATENCY,
     QUANTILE(latency_quantile, 0.5)},
    {"latency_p90_ns", "p90", UNIT_NS, TOPIC_LATENCY,
     QUANTILE(latency_quantile, 0.9)},
    {"latency_p99_ns", "p99", UNIT_NS, TOPIC_LATENCY,
     QUANTILE(latency_quantile, 0.99)},
    {"latency_p999_ns", "p99.9", UNIT_NS, TOPIC_LATENCY,
     QUANTILE(latency_quantile, 0.999)},
    {"latency_p9999_ns", "p99.99", UNIT_NS, TOPIC_LATENCY,
     QUANTILE(latency_quantile, 0.9999)},
    {"latency_max_ns", "Max", UNIT_NS, TOPIC_LATENCY, SLOWEST(latency_max_ns),
     .show_worst = true},

    {"ns_per_op", "Per alloc", UNIT_NS, TOPIC_COST, ITERATION(per_op, wall_ns)},
    {"cpu_ns", "CPU", UNIT_NS, TOPIC_COST, ITERATION(per_pass, cpu_ns)},
    {"alloc_bytes_per_second", "Alloc rate", UNIT_BYTES_PER_SECOND, TOPIC_COST,
     ITERATION(per_second, allocated_bytes), .higher_is_better = true},
    {"minor_faults", "Faults", UNIT_COUNT, TOPIC_COST,
     ITERATION(per_pass, minor_faults)},
    {"major_faults", "Major", UNIT_COUNT, TOPIC_COST,
     ITERATION(per_pass, major_faults)},
    {"voluntary_switches", "Waits", UNIT_COUNT, TOPIC_COST,
     ITERATION(per_pass, voluntary_switches)},
    {"involuntary_switches", "Preempted", UNIT_COUNT, TOPIC_COST,
     ITERATION(per_pass, involuntary_switches)},

    {"peak_rss_bytes", "Peak RSS", UNIT_BYTES, TOPIC_MEMORY,
     FORK(of_fork, peak_rss_bytes), .show_error = true},
    {"peak_live_bytes", "Peak live", UNIT_BYTES, TOPIC_MEMORY,
     FORK(of_fork, peak_live_bytes)},
    {"rss_over_live", "RSS/live", UNIT_RATIO, TOPIC_MEMORY,
     FORK(over_live, peak_rss_bytes)},
    {"heap_bytes", "Last heap", UNIT_BYTES, TOPIC_MEMORY,
     FORK(of_fork, heap_bytes)},
    {"lazy_free_bytes", "LazyFree", UNIT_BYTES, TOPIC_MEMORY,
     FORK(of_fork, lazy_free_bytes)},

    {"survivor_bytes", "Still live", UNIT_BYTES, TOPIC_RELEASE,
     FORK(beside_kept, final_live_bytes)},
    {"kept_rss_bytes", "RSS after idling", UNIT_BYTES, TOPIC_RELEASE,
     FORK(of_fork, kept_rss_bytes), .show_error = true},
    {"purged_rss_bytes", "After a purge", UNIT_BYTES, TOPIC_RELEASE,
     FORK(of_fork, purged_rss_bytes), .show_error = true},

    {"moves", "Moves", UNIT_COUNT, TOPIC_RESIZE, ITERATION(per_pass, moves)},
    {"moved_bytes", "Bytes moved", UNIT_BYTES, TOPIC_RESIZE,
     ITERATION(per_pass, moved_bytes)},

    {"shared_own", "Own", UNIT_SHARE, TOPIC_SHARING,
     FORK(share_of_placed, shared_own_blocks)},
    {"shared_handed", "After freeing a handed block", UNIT_SHARE, TOPIC_SHARING,
     FORK(share_of_placed, shared_handed_blocks)},

    {"collections", "Collections", UNIT_COUNT, TOPIC_COLLECTOR,
     ITERATION(per_pass, collections)},
    {"gc_ns", "Paused", UNIT_NS, TOPIC_COLLECTOR, ITERATION(per_pass, gc_ns)},
    {"gc_share", "Of the time", UNIT_SHARE, TOPIC_COLLECTOR,
     ITERATION(share_of_wall, gc_ns)},

    {"pause_p50_ns", "p50", UNIT_NS, TOPIC_PAUSES,
     QUANTILE(pause_quantile, 0.5)},
    {"pause_p90_ns", "p90", UNIT_NS, TOPIC_PAUSES,
     QUANTILE(pause_quantile, 0.9)},
    {"pause_p99_ns", "p99", UNIT_NS, TOPIC_PAUSES,
     QUANTILE(pause_quantile, 0.99)},
    {"pause_max_ns", "Max", UNIT_NS, TOPIC_PAUSES, FORK(of_fork, pause_max_ns),
     .show_worst = true},
    {"mmu_1ms", "MMU 1ms", UNIT_SHARE, TOPIC_PAUSES,
     MMU(paused_in_1ms_ns, 1e6)},
    {"mmu_10ms", "10ms", UNIT_SHARE, TOPIC_PAUSES, MMU(paused_in_10ms_ns, 1e7)},
    {"mmu_100ms", "100ms", UNIT_SHARE, TOPIC_PAUSES,
     MMU(paused_in_100ms_ns, 1e8)},

    {"cycles_per_op", "Cycles", UNIT_COUNT, TOPIC_COUNTERS,
     ITERATION(per_op, cycles)},
    {"instructions_per_op", "Instructions", UNIT_COUNT, TOPIC_COUNTERS,
     ITERATION(per_op, instructions)},
    {"cache_misses_per_op", "Cache misses", UNIT_COUNT, TOPIC_COUNTERS,
     ITERATION(per_op, cache_misses)},
    {"branch_misses_per_op", "Branch misses", UNIT_COUNT, TOPIC_COUNTERS,
     ITERATION(per_op, branch_misses)},

    /* New metrics go last, so that no column of the CSV moves. */
    {"own_ns", "Own time", UNIT_NS, TOPIC_SCORE, .of_iteration = own_per_pass},
    {"release_max_ns", "Max free", UNIT_NS, TOPIC_LATENCY,
     SLOWEST(release_max_ns), .show_worst = true},
    {"latency_with_release_ns", "Mean with free", UNIT_NS, TOPIC_LATENCY,
     .of_fork = latency_with_releases},
    {"stall_ns", "Stalled", UNIT_NS, TOPIC_COLLECTOR,
     ITERATION(per_pass, stall_ns)},
    {"first_pass_ns", "First pass", UNIT_NS, TOPIC_RUNTIME,
     .of_fork = first_pass, .offset = offsetof(struct iteration, wall_ns)},
    {"idle_rss_bytes", "Idle RSS", UNIT_BYTES, TOPIC_RUNTIME,
     FORK(of_fork, idle_rss_bytes)},
    {"typical_rss_bytes", "Typical RSS", UNIT_BYTES, TOPIC_MEMORY,
     FORK(of_fork, typical_rss_bytes)},
    {"request_p50_ns", "p50", UNIT_NS, TOPIC_REQUESTS,
     QUANTILE(latency_quantile, 0.5)},
    {"request_p99_ns", "p99", UNIT_NS, TOPIC_REQUESTS,
     QUANTILE(latency_quantile, 0.99)},
    {"request_p999_ns", "p99.9", UNIT_NS, TOPIC_REQUESTS,
     QUANTILE(latency_quantile, 0.999)},
    {"request_max_ns", "Max", UNIT_NS, TOPIC_REQUESTS, SLOWEST(request_max_ns),
     .show_worst = true},
    {0},
};

const struct metric *metric_find(const char *name)
{
    for (const struct metric *metric = metric_list; metric->name; metric++)
        if (strcmp(metric->name, name) == 0)
            return metric;
    return NULL;
}

const struct metric *metric_named(const char *name)
{
    const struct metric *metric = metric_find(name);
    if (!metric)
        abort();
    return metric;
}

static double inverse_of_row(const struct metric *metric,
                             const struct fork *fork)
{
    return 1 / metric_value(&metric_list[metric->offset], fork);
}

const struct metric *metric_cost(const struct metric *row)
{
    static struct metric inverses[COUNT_OF(metric_list)];
    size_t index = (size_t)(row - metric_list);
    inverses[index] = (struct metric){row->name,
                                      row->title,
                                      UNIT_COUNT,
                                      row->topic,
                                      .of_fork = inverse_of_row,
                                      .offset = index};
    return row->higher_is_better ? &inverses[index] : row;
}

double metric_value(const struct metric *metric, const struct fork *fork)
{
    if (fork->status != STATUS_OK)
        return NAN;
    if (metric->of_fork)
        return metric->of_fork(metric, fork);
    double sum = 0, count = 0;
    for (size_t i = 0; i < fork->iteration_count; i++) {
        if (!fork->iterations[i].warmup) {
            sum += metric->of_iteration(metric, &fork->iterations[i]);
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

const char *metric_unit_name(const struct metric *metric)
{
    static const char *const names[] = {[UNIT_NS] = "ns",
                                        [UNIT_BYTES] = "B",
                                        [UNIT_COUNT] = "count",
                                        [UNIT_RATIO] = "ratio",
                                        [UNIT_SHARE] = "share",
                                        [UNIT_PER_SECOND] = "ops/s",
                                        [UNIT_BYTES_PER_SECOND] = "B/s"};
    return names[metric->unit];
}

struct brief metric_show(const struct metric *metric, double value)
{
    if (!isfinite(value))
        return units_number(value);
    switch (metric->unit) {
    case UNIT_NS:
        return units_time(value);
    case UNIT_BYTES:
        return units_bytes(round(value));
    case UNIT_BYTES_PER_SECOND:
        return brief_format("%s/s", units_bytes(value).text);
    case UNIT_PER_SECOND:
        return brief_format("%s/s", units_number(value).text);
    case UNIT_RATIO:
        return brief_format("%sx", units_number(value).text);
    case UNIT_SHARE:
        return brief_format(value > 0 && value < 0.01 ? "%.2f%%" : "%.0f%%",
                            100 * value);
    case UNIT_COUNT:
        break;
    }
    return value == round(value) && value < 100 ? brief_format("%.0f", value)
                                                : units_number(value);
}
