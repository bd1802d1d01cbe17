/* A worker: one process, one allocator, one measurement. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "allocators/heap.h"
#include "harness/base/sysfile.h"
#include "harness/worker/counters.h"
#include "harness/worker/declare.h"
#include "harness/worker/iterations.h"
#include "harness/worker/pauses.h"
#include "harness/worker/steps.h"
#include "harness/workload/trace.h"

/* What sample mode would report for an allocation that took no time. */
static int64_t clock_cost_ns(void)
{
    enum { READINGS = 256 };
    int64_t least_ns = INT64_MAX;
    for (int attempt = 0; attempt < 4; attempt++) {
        int64_t start_ns = clock_now_ns(), end_ns = start_ns;
        for (int i = 0; i < READINGS; i++)
            end_ns = clock_now_ns();
        least_ns = LESSER(least_ns, (end_ns - start_ns) / READINGS);
    }
    return least_ns;
}

/* One stray block can move an allocator's peak RSS by a third. A different
 * one in each round turns such luck into spread, which the interval shows. */
static void jitter(struct heap *heap, size_t bytes)
{
    char **root = heap_root_new(sizeof *root);
    HEAP_LASTING_ROOT(*root);
    *root = heap_alloc_data(heap, bytes);
    **root = 1;
}

static void send_resident(const char *name, const char *key)
{
    record_add("fork\t%s=%" PRId64, name,
               sysfile_resident_bytes("/proc/self/status", key));
}

static void send_memory(struct teams *teams, const struct request *request)
{
    /* Not ru_maxrss, which a process inherits from its parent. */
    send_resident("peak_rss_bytes", "VmHWM:");
    if (teams->workload->idle_ns) {
        struct timespec idle =
            clock_timespec((int64_t)teams->workload->idle_ns(&request->config));
        while (nanosleep(&idle, &idle) != 0 && errno == EINTR)
            continue;
        send_resident("kept_rss_bytes", "VmRSS:");
    }
    struct ledger ledger = teams_ledger(teams);
    record_add("fork\tpeak_live_bytes=%" PRIu64 "\tfinal_live_bytes=%" PRIu64
               "\tlazy_free_bytes=%" PRId64 "\theap_bytes=%" PRId64,
               ledger.peak_live_bytes, ledger.live_bytes,
               sysfile_field("/proc/self/smaps_rollup", "LazyFree:"),
               heap_size_bytes());
    if (teams->workload->idle_ns && step_purge(teams)) {
        send_resident("purged_rss_bytes", "VmRSS:");
        step_verify(teams);
    }
}

static void send_slow_calls(void)
{
    const struct stretches *all = latency_merge_stretches();
    for (size_t i = 0; all && i < STRETCH_COUNT; i++)
        if (all->slowest[i].ns > 0)
            record_add("slowest\tlength_bits=%u\tstretch=%zu\tplace=%" PRIu32
                       "\tns=%" PRIu32,
                       all->length_bits, i, all->slowest[i].place,
                       all->slowest[i].ns);
}

static void check_support(const struct request *request)
{
    if (HEAP_PRECISE && request->workload->why_not_precise)
        record_fail(
            "unsupported", "%s is not for a precise collector, since %s",
            request->workload->name, request->workload->why_not_precise);
    if (HEAP_ONE_THREAD && teams_thread_count(request) > 1)
        record_fail(
            "unsupported",
            "this allocator serves one thread, and the benchmark has %zu",
            teams_thread_count(request));
}

static void measure(const struct request *request)
{
    struct teams teams;
    teams_start(&teams, request);
    if (request->jitter_bytes)
        jitter(teams.members[0].mutator.heap, (size_t)request->jitter_bytes);
    step_setup(&teams);
    iterations_run(&teams, request);
    if (!request->trace) /* Its threads have ended, and would not be counted. */
        record_add("fork\tthreads=%" PRId64,
                   sysfile_field("/proc/self/status", "Threads:"));
    send_memory(&teams, request);
    if (HEAP_SAMPLED)
        send_slow_calls();
    step_teardown(&teams);
    teams_stop(&teams);
    record_add("fork\tclock_ns=%" PRId64, clock_cost_ns());
}

static uint64_t peak_live_bytes(const struct request *request)
{
    uint64_t bytes =
        request->trace
            ? request->trace->peak_live_bytes
            : request->workload->peak_live_bytes(
                  &request->config, request->warmup + request->iterations);
    return GREATER(request->teams * bytes, 1);
}

int main(int argc, char **argv)
{
    (void)argc;
    /* For a wrapper that moved this process out of the driver's reach. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct request request;
    request_parse(&request, argv);
    record_add("hello\tprotocol=%d\tpid=%d\tbackend=%s\tsampled=%d",
               RECORD_PROTOCOL, (int)getpid(), heap_backend_name, HEAP_SAMPLED);
    record_flush();
    if (request.workload)
        check_support(&request);
    if (request.counters)
        counters_open();

    request.heap.on_pause = pauses_note;
    request.heap.threaded =
        request.workload && teams_thread_count(&request) > 1;
    request.heap.live_bytes = request.workload ? peak_live_bytes(&request) : 0;
    const char *library = heap_init(&request.heap);
    if (library)
        record_add("fact\tlibrary=%s", library);
    record_add("fact\tcompiler=%s", __VERSION__);
    record_flush();

    if (request.workload)
        measure(&request);
    else
        declare_backend();
    heap_describe(&request.heap);
    record_add("done");
    record_flush();
    return 0;
}
