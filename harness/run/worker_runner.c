#include "harness/run/worker_runner.h"

#include <inttypes.h>
#include <unistd.h>

#include "harness/base/family.h"
#include "harness/process/runtime_log.h"
#include "harness/process/suspend.h"

enum { JITTER_STEP_BYTES = 16, JITTER_STEPS = 512 };

static bool probe(struct allocator *allocator, const struct program *program,
                  const struct run_settings *settings, struct error *err)
{
    (void)program;
    const struct spec *spec = &allocator->spec;
    if (settings->replays_trace && spec->known->backend->collects)
        return error_set(err, "a trace has no pointers between its blocks, so "
                              "it cannot judge a collector; leave it out");
    if (allocator->bundled && spec->known->is_libc && !spec->library) {
        struct allocator_record *record = &allocator->record;
        if (!record->effective)
            record->effective = json_object();
        json_object_set_new(record->effective, "libc", json_string("bundled"));
    }
    return true;
}

static void add_benchmark(struct launch *launch,
                          const struct benchmark *benchmark,
                          const struct allocator *allocator,
                          const struct run_settings *settings,
                          int64_t jitter_bytes)
{
    struct words *argv = &launch->argv;
    words_add(argv, "family=%s", allocator->family ? allocator->family : "");
    words_add(argv, "workload=%s", benchmark->workload->name);
    words_add(argv, "revision=%u", benchmark->workload->revision);
    for (const struct param *param = benchmark->workload->params; param->name;
         param++)
        words_add(argv, "%s=%" PRIu64, param->name,
                  param_get(param, &benchmark->config));
    words_add(argv, "teams=%" PRIu64, benchmark->threads);
    words_add(argv, "seed=%" PRIu64, settings->seed);
    words_add(argv, "warmup=%" PRIu64, benchmark->warmup);
    words_add(argv, "iterations=%" PRIu64, benchmark->iterations);
    words_add(argv, "warmup-ns=%" PRIu64, benchmark->warmup_ns);
    words_add(argv, "iteration-ns=%" PRIu64, benchmark->iteration_ns);
    words_add(argv, "jitter-bytes=%" PRId64, jitter_bytes);
    words_add(argv, "soak-ns=%" PRIu64, benchmark->soak_ns);
    words_add(argv, "counters=%d", settings->counters);
    if (benchmark->is_cold)
        words_add(argv, "cold=1");
}

/* The same for every case of a round, and nothing in the first. */
static int64_t jitter_bytes(const struct run_settings *settings, int64_t round)
{
    if (!settings->jitter || round == 0)
        return 0;
    struct random random = {
        hash_add(random_scramble(settings->seed), (uint64_t)round)};
    return JITTER_STEP_BYTES *
           (1 + (int64_t)random_below(&random, JITTER_STEPS));
}

static void deduct_trace(int64_t *rss_bytes, const struct benchmark *benchmark)
{
    if (*rss_bytes != UNKNOWN)
        *rss_bytes = GREATER(*rss_bytes - benchmark->trace_bytes, 0);
}

static void launch_fork(struct launch *launch,
                        const struct measurement *measurement,
                        struct fork *fork)
{
    const struct benchmark *benchmark = measurement->benchmark;
    const struct allocator *allocator = measurement->allocator;
    const struct run_settings *settings = measurement->settings;
    fork->jitter_bytes = jitter_bytes(settings, measurement->round);
    launch_worker(launch, allocator, settings, benchmark);
    add_benchmark(launch, benchmark, allocator, settings, fork->jitter_bytes);
    launch_add_settings(launch, allocator, benchmark->live_bytes);
    if (benchmark->trace)
        launch->data_fd = benchmark->trace->fd;
    const struct runtime_support *runtime =
        allocator->spec.known->backend->runtime;
    if (runtime)
        launch->state = runtime_log_new(
            runtime, runtime->logs_stalls(&allocator->spec.settings));
}

static void hear(struct launch *launch, struct intake *intake, const char *text)
{
    if (launch->state)
        runtime_log_take(launch->state, intake, text);
}

/* What a worker's own children hold, and its orphans, apart from files. */
static int64_t helpers_bytes(const struct measurement *measurement,
                             pid_t worker)
{
    bool is_alone = !measurement->turn_ns &&
                    measurement->settings->wrapper.count == 0 &&
                    suspend_adopts_orphans();
    struct family all = family_below(is_alone ? getpid() : worker);
    int64_t bytes = 0;
    for (size_t i = 0; i < all.count; i++) {
        struct family_memory memory = all.pids[i] == worker
                                          ? (struct family_memory){0}
                                          : family_read_share(all.pids[i]);
        bytes += memory.bytes - memory.file_bytes;
    }
    free(all.pids);
    return bytes;
}

static int64_t watch(const struct measurement *measurement,
                     struct launch *launch, struct intake *intake, pid_t pid)
{
    (void)launch;
    if (!allocator_is_foreign(measurement->allocator))
        return family_read_status(pid).rss_bytes -
               measurement->benchmark->trace_bytes;
    int64_t cpu_ns = family_process_cpu_ns(pid);
    intake->seen_cpu_ns = GREATER(intake->seen_cpu_ns, cpu_ns);
    return family_rss_once_bytes(pid) + helpers_bytes(measurement, pid) -
           measurement->benchmark->trace_bytes;
}

static void settle(const struct measurement *measurement, struct launch *launch,
                   struct intake *intake)
{
    struct fork *fork = &intake->fork;
    if (launch->state)
        runtime_log_finish(launch->state, intake);
    deduct_trace(&fork->peak_rss_bytes, measurement->benchmark);
    for (size_t i = 0; i < fork->vitals_count; i++)
        deduct_trace(&fork->vitals[i].rss_bytes, measurement->benchmark);
    /* A worker that failed has not sent its exact peak. Nor does the kernel
     * keep one of huge pages, which alone put a reading this far above it. */
    if (fork->peak_rss_bytes == UNKNOWN ||
        intake->highest_rss_bytes > fork->peak_rss_bytes + (int64_t)(2 * MIB))
        fork->peak_rss_bytes = intake->highest_rss_bytes;
}

static void judge(const struct measurement *measurement, struct intake *intake)
{
    struct fork *fork = &intake->fork;
    const char *misbehaviour = measurement->allocator->misbehaviour;
    if (misbehaviour)
        intake_fail(intake, STATUS_INVALID, "when asked to describe itself, %s",
                    misbehaviour);
    /* The allocator's own threads wait for CPUs too, and that is not seen. */
    for (size_t i = 0; fork->threads != 1 && i < fork->iteration_count; i++)
        fork->iterations[i].waiting_ns = UNKNOWN;
}

const struct runner worker_runner = {
    .is_self_contained = true,
    .probe = probe,
    .launch = launch_fork,
    .watch = watch,
    .hear = hear,
    .settle = settle,
    .judge = judge,
};
