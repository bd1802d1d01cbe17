#include "harness/worker/iterations.h"

#include <inttypes.h>
#include <sys/resource.h>

#include "allocators/heap.h"
#include "harness/base/pages.h"
#include "harness/base/sysfile.h"
#include "harness/worker/counters.h"
#include "harness/worker/pauses.h"
#include "harness/worker/steps.h"
#include "harness/worker/vitals.h"

/* Running totals, of which a pass is charged the difference. */
enum total {
    CPU_NS,
    WAITING_NS,
    OPS,
    ALLOCATED_BYTES,
    COLLECTIONS,
    GC_NS,
    MINOR_FAULTS,
    MAJOR_FAULTS,
    VOLUNTARY_SWITCHES,
    INVOLUNTARY_SWITCHES,
    MOVES,
    MOVED_BYTES,
    FIRST_COUNTER,
    TOTAL_COUNT = FIRST_COUNTER + COUNTER_COUNT
};

static const char *const total_names[FIRST_COUNTER] = {"cpu_ns",
                                                       "waiting_ns",
                                                       "ops",
                                                       "allocated_bytes",
                                                       "collections",
                                                       "gc_ns",
                                                       "minor_faults",
                                                       "major_faults",
                                                       "voluntary_switches",
                                                       "involuntary_switches",
                                                       "moves",
                                                       "moved_bytes"};

/* Mapped, since static data would be a root for the collector. */
struct iteration {
    int64_t passes, start_ns, wall_ns, totals[TOTAL_COUNT];
    struct phase_log phases;
    struct latency latency;
    struct histogram requests;
};

static void read_totals(const struct teams *teams, int64_t *totals)
{
    struct ledger ledger = teams_ledger(teams);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    totals[OPS] = (int64_t)ledger.ops;
    totals[ALLOCATED_BYTES] = (int64_t)ledger.allocated_bytes;
    totals[MOVES] = (int64_t)ledger.moves;
    totals[MOVED_BYTES] = (int64_t)ledger.moved_bytes;
    totals[COLLECTIONS] = heap_collections();
    totals[GC_NS] =
        totals[COLLECTIONS] == UNKNOWN ? UNKNOWN : pauses_total_ns();
    totals[MINOR_FAULTS] = usage.ru_minflt;
    totals[MAJOR_FAULTS] = usage.ru_majflt;
    totals[VOLUNTARY_SWITCHES] = usage.ru_nvcsw;
    totals[INVOLUNTARY_SWITCHES] = usage.ru_nivcsw;
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        totals[FIRST_COUNTER + i] = counter_read(i);
}

/* Of the main thread, and so of use only if that does all the work. */
static int64_t read_waiting_ns(const struct teams *teams)
{
    if (teams->member_count > 1 || teams->workload->replays_trace)
        return UNKNOWN;
    return sysfile_schedstat("/proc/self/schedstat").waiting_ns;
}

/* Returns the CPU time that they spent only on waiting. */
static int64_t drain_pacers(struct teams *teams, struct histogram *requests)
{
    int64_t spun_ns = 0;
    for (size_t i = 0; teams->workload->pace && i < teams->member_count; i++) {
        struct pacer *pacer = teams->members[i].pacer;
        histogram_merge(requests, &pacer->requests);
        spun_ns += pacer->spun_ns;
        memset(pacer, 0, sizeof *pacer);
    }
    return spun_ns;
}

static void run_pass(struct teams *teams, struct iteration *iteration,
                     bool warmup)
{
    int64_t before[TOTAL_COUNT], after[TOTAL_COUNT];
    latency_drain(NULL);
    read_totals(teams, before);
    if (!warmup)
        pauses_resume_measuring();
    before[WAITING_NS] = read_waiting_ns(teams);
    before[CPU_NS] = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    iteration->start_ns = clock_now_ns();
    iteration->wall_ns += step_iterate(teams, warmup);
    after[CPU_NS] = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    after[WAITING_NS] = read_waiting_ns(teams);
    pauses_suspend_measuring();
    read_totals(teams, after);
    latency_drain(&iteration->latency);
    int64_t spun_ns = drain_pacers(teams, &iteration->requests);
    after[CPU_NS] = GREATER(after[CPU_NS] - spun_ns, before[CPU_NS]);

    iteration->passes++;
    for (size_t i = 0; i < TOTAL_COUNT; i++) {
        int64_t *sum = &iteration->totals[i];
        bool known =
            before[i] != UNKNOWN && after[i] != UNKNOWN && *sum != UNKNOWN;
        *sum = known ? *sum + after[i] - before[i] : UNKNOWN;
    }
}

static void send_buckets(const char *kind, const struct histogram *histogram)
{
    for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
        if (histogram->counts[i] > 0)
            record_add("%s\tvalue_ns=%" PRId64 "\tcount=%" PRId64, kind,
                       histogram_value_ns(histogram, i), histogram->counts[i]);
}

static void send_latency(const struct latency *all)
{
    record_add("iteration+\treleases=%" PRId64 "\trelease_total_ns=%" PRId64
               "\trelease_max_ns=%" PRId64,
               all->releases, all->release_total_ns, all->release_max_ns);
    const struct histogram *latency = &all->allocations;
    record_add("iteration+\tlatency_total_ns=%" PRId64
               "\tlatency_max_ns=%" PRId64,
               latency->total_ns, latency->max_ns);
    send_buckets("latency", latency);
}

static void send_iteration(struct teams *teams, struct iteration *iteration,
                           bool warmup)
{
    if (teams_ledger(teams).resizes == 0)
        iteration->totals[MOVES] = iteration->totals[MOVED_BYTES] = UNKNOWN;
    record_add("iteration\twarmup=%d\tpasses=%" PRId64 "\twall_ns=%" PRId64,
               warmup, iteration->passes, iteration->wall_ns);
    if (iteration->passes == 1)
        record_add("began\tat_ns=%" PRId64, iteration->start_ns);
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        record_add("iteration+\t%s=%" PRId64,
                   i < FIRST_COUNTER ? total_names[i]
                                     : counter_names[i - FIRST_COUNTER],
                   iteration->totals[i]);
    for (size_t i = 0; i < teams->member_count; i++)
        phase_log_merge(&iteration->phases, &teams->members[i].phases);
    phase_log_send(&iteration->phases);
    if (HEAP_SAMPLED)
        send_latency(&iteration->latency);
    if (teams->workload->pace && !warmup) {
        record_add("iteration+\trequest_max_ns=%" PRId64,
                   iteration->requests.max_ns);
        send_buckets("requests", &iteration->requests);
    }
}

void iterations_run(struct teams *teams, const struct request *request)
{
    bool first_pass = true;
    struct vitals_clock soak = vitals_start((int64_t)request->soak_ns);
    for (uint64_t i = 0; i < request->warmup + request->iterations; i++) {
        bool warmup = i < request->warmup;
        int64_t goal_ns =
            (int64_t)(warmup ? request->warmup_ns : request->iteration_ns);
        struct iteration *iteration = pages_map(sizeof *iteration);
        do {
            if (!first_pass)
                step_reset(teams);
            run_pass(teams, iteration, warmup);
            /* Later passes are not run equally often on every allocator. */
            if (first_pass)
                record_add("fork\tchecksum=%016" PRIx64, step_verify(teams));
            else if (!request->soak_ns)
                step_verify(teams);
            first_pass = false;
        } while (request->soak_ns ? vitals_after_pass(&soak, teams)
                                  : iteration->wall_ns < goal_ns);
        send_iteration(teams, iteration, warmup);
        pages_unmap(iteration, sizeof *iteration);
    }
    struct ledger ledger = teams_ledger(teams);
    if (ledger.placed_blocks > 0)
        record_add("fork\tplaced_blocks=%" PRIu64 "\tshared_own_blocks=%" PRIu64
                   "\tshared_handed_blocks=%" PRIu64,
                   ledger.placed_blocks, ledger.shared_blocks[LEDGER_OWN],
                   ledger.shared_blocks[LEDGER_HANDED]);
}
