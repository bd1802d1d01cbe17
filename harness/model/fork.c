#include "harness/model/fork.h"

#include <math.h>
#include <string.h>

#include "harness/model/shape_rows.h"

const char *const status_names[] = {
    "ok",      "oom",         "over-limit",  "crashed",    "timeout",
    "invalid", "interrupted", "unsupported", "overloaded", NULL};

#define ITEM struct bucket
const struct shape bucket_shape = SHAPE(
    "bucket", SCALAR(INT, REQUIRED, value_ns, "a duration, to within 1.6%"),
    SCALAR(INT, REQUIRED, count, "how many there were"));
#undef ITEM

#define ITEM struct phase_sample
const struct shape phase_shape = SHAPE(
    "phase", SCALAR(TEXT, REQUIRED, name, "a part of the workload, or a role"),
    SCALAR(INT, OPTIONAL, depth, "of its trees"),
    SCALAR(INT, OPTIONAL, size_bytes, "of its blocks"),
    SCALAR(INT, OPTIONAL, trees, "built by one thread in one pass"),
    SCALAR(INT, OPTIONAL, check, "a figure that the workload's rules publish"),
    SCALAR(INT, OPTIONAL, threads, "that ran it, if the fork had several"),
    SCALAR(INT, OPTIONAL, ops, "blocks handled by all its threads"),
    SCALAR(INT, REQUIRED, wall_ns, "the mean over its threads"),
    SCALAR(INT, OPTIONAL, cpu_ns, "the sum over its threads"),
    SCALAR(INT, OPTIONAL, collections, "finished in it; one mutator only"));
#undef ITEM

#define ITEM struct iteration
const struct shape iteration_shape = SHAPE(
    "iteration", SCALAR(BOOL, ALWAYS, warmup, "if true, it is in no summary"),
    SCALAR(INT, ALWAYS, passes, "of the workload; all else is their total"),
    SCALAR(INT, REQUIRED, wall_ns, "first thread's start to last one's end"),
    SCALAR(INT, ALWAYS, cpu_ns,
           "user and system time of all threads, less serve's spinning"),
    SCALAR(INT, OPTIONAL, waiting_ns,
           "in the queue for a CPU; known only with one thread"),
    SCALAR(INT, ALWAYS, ops, "allocations and resizes by all threads"),
    SCALAR(INT, OPTIONAL, allocated_bytes, "as requested"),
    SCALAR(INT, ALWAYS, collections, "null for a malloc"),
    SCALAR(INT, OPTIONAL, gc_ns, "the total of the pauses"),
    SCALAR(
        INT, OPTIONAL, stall_ns,
        "for which some thread of the work waited for memory, outside pauses"),
    SCALAR(INT, OPTIONAL, minor_faults, "page faults without I/O"),
    SCALAR(INT, OPTIONAL, major_faults, "page faults with I/O"),
    SCALAR(INT, OPTIONAL, voluntary_switches, "times a thread waited"),
    SCALAR(INT, OPTIONAL, involuntary_switches, "times one was preempted"),
    SCALAR(INT, OPTIONAL, moves, "resizes that changed a block's address"),
    SCALAR(INT, OPTIONAL, moved_bytes, "their size, copied or remapped"),
    SCALAR(INT, ALWAYS, cycles, "in user space, with --counters"),
    SCALAR(INT, ALWAYS, instructions, "in user space, with --counters"),
    SCALAR(INT, ALWAYS, cache_misses, "in user space, with --counters"),
    SCALAR(INT, ALWAYS, branch_misses, "in user space, with --counters"),
    SCALAR(INT, OPTIONAL, latency_total_ns,
           "sample mode: over all allocations"),
    SCALAR(INT, OPTIONAL, latency_max_ns, "sample mode: the slowest one"),
    SCALAR(INT, OPTIONAL, releases, "sample mode: calls that gave a block up"),
    SCALAR(INT, OPTIONAL, release_total_ns, "sample mode: over all of those"),
    SCALAR(INT, OPTIONAL, release_max_ns, "sample mode: the slowest of those"),
    LIST(OPTIONAL, latency, latency_count, bucket_shape,
         "sample mode: every allocation, in rising order"),
    SCALAR(INT, OPTIONAL, request_max_ns,
           "serve: the longest that a request took, from when it was due"),
    LIST(OPTIONAL, requests, request_bucket_count, bucket_shape,
         "serve: every request, in rising order"),
    LIST(ALWAYS, phases, phase_count, phase_shape, "in the order run"));
#undef ITEM

#define ITEM struct pause
const struct shape pause_shape = SHAPE(
    "pause", SCALAR(INT, REQUIRED, at_ns, "since the fork began"),
    SCALAR(INT, REQUIRED, duration_ns, "for which mutators were held up"),
    SCALAR(INT, OPTIONAL, collection, "the number finished by its end"),
    SCALAR(INT, OPTIONAL, heap_bytes, "the heap's size at its end"),
    SCALAR(INT, OPTIONAL, measured_at_ns,
           "measured time before it; absent outside measured iterations"));
#undef ITEM

#define ITEM struct moment
static const struct shape moment_shape = SHAPE(
    "moment", SCALAR(INT, REQUIRED, at_ns, "since the fork began"),
    SCALAR(INT, REQUIRED, rss_bytes, "the most seen since the one before"));
#undef ITEM

#define ITEM struct vitals
const struct shape vitals_shape = SHAPE(
    "vitals", SCALAR(INT, REQUIRED, at_ns, "since the fork began"),
    SCALAR(INT, ALWAYS, passes, "run so far"),
    SCALAR(INT, ALWAYS, rss_bytes, "resident between two passes"),
    SCALAR(INT, ALWAYS, live_bytes,
           "by the workload's own count; for a program, as the allocator "
           "sizes its blocks, resident or not, added over its processes"),
    SCALAR(INT, OPTIONAL, heap_bytes, "by the allocator's own count"),
    SCALAR(INT, OPTIONAL, reachable_bytes,
           "by the collector, after a collection"),
    SCALAR(INT, OPTIONAL, mapped_bytes,
           "resident in a program's own maps and stacks, added over its "
           "processes"),
    SCALAR(
        INT, OPTIONAL, counts,
        "how often a program's collector has found what is reachable so far"),
    NESTED(POINTER, OPTIONAL, parts, parts_shape,
           "of a program's RSS, where they could be measured"));
#undef ITEM

#define ITEM struct holder
const struct shape holder_shape = SHAPE(
    "holder", SCALAR(TEXT, REQUIRED, name, "one of the workload's structures"),
    SCALAR(INT, ALWAYS, first_bytes, "kept alive by it after the first pass"),
    SCALAR(INT, REQUIRED, live_bytes, "and at the last reading"));
#undef ITEM

static const char *const site_kind_names[] = {"blocks", "maps", "stacks", NULL};

#define ITEM struct site
const struct shape site_shape = SHAPE(
    "site",
    SCALAR(TEXT, REQUIRED, function,
           "that allocates; or MODULE+0xOFFSET if it has no name"),
    SCALAR(TEXT, OPTIONAL, location, "FILE:LINE"),
    SCALAR(TEXT, OPTIONAL, callers, "on its largest stack, innermost first"),
    SCALAR(REAL, ALWAYS, growth_bytes_per_second,
           "as requested, estimated from samples"),
    SCALAR(INT, ALWAYS, live_bytes, "the same, near the end"),
    SCALAR(MAYBE, ALWAYS, lost,
           "true if nothing points to most of its growth; null if unknown"),
    CHOICE(OPTIONAL, kind, site_kind_names, "what it makes"));
#undef ITEM

#define ITEM struct fork
const struct shape fork_shape = SHAPE(
    "fork", SCALAR(INT, ALWAYS, order, "its place in the whole run, from 0"),
    SCALAR(INT, REQUIRED, round, "forks of one round are paired; from 0"),
    CHOICE(REQUIRED, status, status_names, "only ok forks are summarised"),
    SCALAR(TEXT, OPTIONAL, message, "why it failed"),
    SCALAR(TEXT, ALWAYS, checksum, "of what the first pass kept"),
    SCALAR(TEXT, OPTIONAL, counters_missing, "why a hardware counter is null"),
    SCALAR(OBJECT, OPTIONAL, scores,
           "what --score read: the mean over measured iterations"),
    SCALAR(INT, OPTIONAL, exit_status,
           "of the program, under --ignore-failure"),
    SCALAR(INT, OPTIONAL, elapsed_ns, "the whole life of the process"),
    SCALAR(INT, OPTIONAL, clock_ns, "the cost of reading the clock once"),
    SCALAR(INT, OPTIONAL, jitter_bytes, "the seeded block allocated first"),
    SCALAR(INT, OPTIONAL, threads,
           "in the process at the end, the allocator's own included"),
    SCALAR(INT, ALWAYS, peak_rss_bytes, "the most that was resident"),
    SCALAR(INT, ALWAYS, peak_live_bytes,
           "the most requested and not dropped, added over threads"),
    SCALAR(INT, OPTIONAL, final_live_bytes, "kept after the last pass"),
    SCALAR(INT, ALWAYS, heap_bytes, "the allocator's own figure, at the end"),
    SCALAR(INT, OPTIONAL, lazy_free_bytes,
           "resident at the end, but given up with MADV_FREE"),
    SCALAR(INT, OPTIONAL, kept_rss_bytes, "resident after release and idling"),
    SCALAR(INT, OPTIONAL, purged_rss_bytes, "resident after a purge too"),
    SCALAR(INT, OPTIONAL, placed_blocks,
           "sharing: the blocks of each phase whose addresses were compared"),
    SCALAR(INT, OPTIONAL, shared_own_blocks,
           "of those in the phase own: on a cache line with another thread's"),
    SCALAR(INT, OPTIONAL, shared_handed_blocks, "the same in the phase handed"),
    SCALAR(INT, OPTIONAL, idle_rss_bytes,
           "resident in a runtime that has yet to do any work"),
    SCALAR(INT, OPTIONAL, pause_max_ns, "the longest measured pause"),
    SCALAR(INT, OPTIONAL, paused_in_1ms_ns,
           "the most paused or stalled in any 1 ms"),
    SCALAR(INT, OPTIONAL, paused_in_10ms_ns, "the same in any 10 ms"),
    SCALAR(INT, OPTIONAL, paused_in_100ms_ns, "the same in any 100 ms"),
    SCALAR(INT, OPTIONAL, pauses_dropped, "left off the end of the list"),
    SCALAR(INT, OPTIONAL, timeline_dropped, "readings merged into others"),
    LIST(ALWAYS, iterations, iteration_count, iteration_shape, "warm-up first"),
    LIST(ALWAYS, pause_histogram, pause_bucket_count, bucket_shape,
         "every measured pause, in rising order"),
    LIST(OPTIONAL, pauses, pause_count, pause_shape,
         "a case's first fork only"),
    LIST(OPTIONAL, timeline, moment_count, moment_shape,
         "a case's first fork only"),
    LIST(OPTIONAL, vitals, vitals_count, vitals_shape, "soak: readings"),
    LIST(OPTIONAL, holders, holder_count, holder_shape,
         "soak: what holds the live data"),
    SCALAR(INT, OPTIONAL, typical_rss_bytes,
           "memory: its median over the run or, of a server, its kept RSS"),
    LIST(OPTIONAL, sites, site_count, site_shape,
         "soak of a program: functions whose live bytes grew, the worst first"),
    SCALAR(INT, OPTIONAL, more_sites, "left off the end of that list"),
    SCALAR(TEXT, OPTIONAL, blind_spot,
           "soak of a program: what could not be seen, and the remedy"),
    SCALAR(MAYBE, OPTIONAL, miscounted,
           "true if its count of live bytes proved wrong"),
    SCALAR(INT, OPTIONAL, reachable_bytes,
           "in a program's largest collected heap, at its own last collection"),
    SCALAR(INT, OPTIONAL, recounted_bytes,
           "the same, at one more after the last reading"),
    SCALAR(MAYBE, OPTIONAL, recounted_at_exit,
           "true if the program was ending by then, and may have let go of its "
           "data"),
    SCALAR(MAYBE, OPTIONAL, finalizers_waited,
           "true if that collection found blocks with finalizers"),
    SCALAR(INT, OPTIONAL, finalized_bytes,
           "of malloc's blocks, that those freed"),
    SCALAR(REAL, OPTIONAL, rounding,
           "the allocator's size of their blocks, over the size requested"));
#undef ITEM

struct brief phase_title(const struct phase_sample *phase)
{
    if (phase->depth != UNKNOWN)
        return brief_format("%s %lld", phase->name, (long long)phase->depth);
    if (phase->size_bytes != UNKNOWN)
        return brief_format("%s %s", phase->name,
                            units_bytes((double)phase->size_bytes).text);
    return brief_format("%s", phase->name);
}

const struct iteration *fork_first_measured(const struct fork *fork)
{
    for (size_t i = 0; i < fork->iteration_count; i++)
        if (!fork->iterations[i].warmup)
            return &fork->iterations[i];
    return NULL;
}

void buckets_merge(struct bucket **sum, size_t *sum_count,
                   const struct bucket *more, size_t more_count)
{
    struct bucket *merged = NULL;
    size_t count = 0, i = 0, j = 0;
    while (i < *sum_count || j < more_count) {
        bool from_sum =
            j == more_count ||
            (i < *sum_count && (*sum)[i].value_ns <= more[j].value_ns);
        struct bucket next = from_sum ? (*sum)[i++] : more[j++];
        if (count > 0 && merged[count - 1].value_ns == next.value_ns)
            merged[count - 1].count =
                LESSER(merged[count - 1].count + next.count,
                       (int64_t)MAX_EXACT_INTEGER);
        else
            *APPEND(merged, count) = next;
    }
    free(*sum);
    *sum = merged;
    *sum_count = count;
}

double buckets_quantile(const struct bucket *buckets, size_t count,
                        double share)
{
    double total = 0, below = 0;
    for (size_t i = 0; i < count; i++)
        total += (double)buckets[i].count;
    for (size_t i = 0; i < count; i++) {
        below += (double)buckets[i].count;
        if (below >= share * total)
            return (double)buckets[i].value_ns;
    }
    return NAN;
}
