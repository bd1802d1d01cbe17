#include "harness/analysis/doubts.h"

#include <math.h>

#include "allocators/catalog.h"
#include "harness/analysis/analysis.h"
#include "harness/analysis/figures.h"
#include "harness/base/text.h"
#include "harness/model/match.h"

/* A change is worth a warning when it is both this sure and this large. */
#define DOUBT_CONFIDENCE 0.99
#define DOUBT_CHANGE 0.05
#define NOTABLE_THROTTLING 0.002 /* Of the run. */
#define BUSY_CPUS 0.25
enum { MIN_DRIFT_ROUNDS = 6, MIN_CLOCK_READINGS = 1000 };

static void check_drift(struct result *result, const struct bench_case *bench,
                        const char *name, double confidence)
{
    size_t count = bench->fork_count;
    if (count < MIN_DRIFT_ROUNDS)
        return;
    double *logs = case_values(bench, metric_named("wall_ns"));
    double *progress = memory_new(count, sizeof *progress);
    for (size_t i = 0; i < count; i++) {
        logs[i] = log(logs[i]);
        progress[i] = (double)i / (double)(count - 1);
    }
    struct slope slope = slope_fit(progress, logs, count, confidence);
    if (fabs(slope.value) > fmax(slope.error, DOUBT_CHANGE))
        result_warn_of(result, "drift", name,
                       "the time of %s drifted by %+.0f%% from the first "
                       "round to the last, so scores may not repeat; let the "
                       "machine cool and stop "
                       "other work",
                       name, 100 * expm1(slope.value));
    free(logs);
    free(progress);
}

static void check_warmup(struct result *result, const struct bench_case *bench,
                         const char *name, double confidence)
{
    const struct metric *wall = metric_named("wall_ns");
    double *logs = memory_new(bench->fork_count, sizeof *logs);
    for (size_t i = 0; i < bench->fork_count; i++) {
        const struct fork *fork = &bench->forks[i];
        logs[i] = log(wall->of_iteration(wall, fork_first_measured(fork)) /
                      wall->of_iteration(
                          wall, &fork->iterations[fork->iteration_count - 1]));
    }
    struct ratio first = ratio_of_logs(logs, bench->fork_count, confidence);
    if (ratio_differs(first) && fabs(log(first.value)) > DOUBT_CHANGE)
        result_warn_of(
            result, "warmup", name,
            "warm-up has not settled: the first measured iteration of "
            "%s took %.2fx the time of the last; raise --warmup",
            name, first.value);
    free(logs);
}

static bool hides_pauses(const struct allocator_record *allocator)
{
    const char *key = catalog_backend_of(allocator->name)->hidden_pause_key;
    json_t *value = key ? json_object_get(allocator->effective, key) : NULL;
    return text_equal(json_string_value(value), "1");
}

static void check_request_count(struct result *result, const struct fork *fork)
{
    enum { FEWEST_REQUESTS = 1000 };
    int64_t count = 0;
    for (const struct iteration *at = fork->iterations;
         at < END_OF(fork->iterations, fork->iteration_count); at++)
        for (size_t i = 0; i < at->request_bucket_count; i++)
            count += LESSER(at->requests[i].count, FEWEST_REQUESTS);
    if (count > 0 && count < FEWEST_REQUESTS)
        result_warn(result, "few-requests",
                    "a fork has only %d requests, so its high percentiles are "
                    "of its slowest few; raise --span or --rate",
                    (int)count);
}

static void check_first_fork(struct result *result,
                             const struct bench_case *bench, const char *name)
{
    const struct fork *fork = &bench->forks[0];
    const struct iteration *iteration = fork_first_measured(fork);
    /* A short pass that waited for a CPU is still short. */
    int64_t own_ns =
        GREATER(iteration->wall_ns - GREATER(iteration->waiting_ns, 0),
                LESSER(iteration->cpu_ns, iteration->wall_ns));
    double pass_ns = (double)own_ns / iteration_passes(iteration);
    if (fork->clock_ns != UNKNOWN &&
        (own_ns < MS_NS ||
         pass_ns < (double)MIN_CLOCK_READINGS * (double)fork->clock_ns))
        result_warn_of(
            result, "short-iterations", name,
            "a pass of %s takes only %s, too short for the clock and the "
            "scheduler to be ignored; use a larger size, or --iteration-time",
            name, units_time(pass_ns).text);
    if (case_rate(bench) > 0 &&
        summary_of_case(bench, metric_named("collections"), 0).max == 0)
        result_warn_of(
            result, "no-collection", name,
            "%s never collected while it was timed, so its latency shows no "
            "collection; raise --span or --rate, or lower heap=",
            name);
    check_request_count(result, fork);
    if (fork->counters_missing)
        result_warn(result, "counters", "hardware counters are null: %s",
                    fork->counters_missing);
    if (result->mode != MODE_SAMPLE && hides_pauses(&bench->allocator))
        result_warn_of(result, "incremental", bench->label,
                       "the pauses of %s are only those that stop the world; "
                       "%s the marking done inside allocations",
                       bench->label,
                       bench->command ? "they leave out"
                                      : "--mode=sample also shows");
}

static void check_throttling(struct result *result)
{
    const struct sensor_reading *all = result->sensors;
    size_t count = result->sensor_count, third = count / 3;
    bool throttled = false;
    double early_khz = 0, late_khz = 0;
    for (size_t i = 0; i < count; i++)
        throttled |=
            all[i].throttled || all[i].allowed_khz < all[0].allowed_khz;
    for (size_t i = 0; i < third; i++) {
        early_khz += (double)all[i].frequency_khz;
        late_khz += (double)all[count - 1 - i].frequency_khz;
    }
    if (throttled ||
        (third >= 3 && early_khz > 0 && late_khz < 0.9 * early_khz))
        result_warn(result, "throttling",
                    "the CPU was slowed during the run, by heat or a weak "
                    "supply; cool the "
                    "board, or cap its frequency at one that it can hold");
}

/* Cores of one design may differ a little in their top speed. */
static bool has_mixed_cores(json_t *cores)
{
    bool mixed = false;
    size_t i;
    json_t *kind, *first = json_array_get(cores, 0);
    json_array_foreach (cores, i, kind) {
        double speed = json_number_value(json_object_get(kind, "max_khz")) /
                       json_number_value(json_object_get(first, "max_khz"));
        mixed |= fabs(log(speed)) > 0.1 ||
                 !json_equal(json_object_get(kind, "name"),
                             json_object_get(first, "name"));
    }
    return mixed;
}

static void check_quota(struct result *result)
{
    double cpus =
        json_number_value(json_object_get(result->machine, "quota_cpus"));
    double held_ns = json_number_value(
        json_object_get(result->machine, "quota_throttled_ns"));
    if (held_ns > NOTABLE_THROTTLING * (double)GREATER(result->elapsed_ns, 0))
        result_warn(result, "cpu-quota",
                    "a quota of %g CPUs throttled the run for %s, which is in "
                    "its times; raise the container's CPU limit, or use --cpus "
                    "in its place",
                    cpus, units_time(held_ns).text);
}

static void check_machine(struct result *result)
{
    check_throttling(result);
    check_quota(result);
    if (has_mixed_cores(json_object_get(result->machine, "cores")) &&
        !json_is_true(json_object_get(result->machine, "pinned")))
        result_warn(result, "mixed-cores",
                    "this machine has big and little cores, and a fork may "
                    "land on either; choose one kind with --cpus");
    const char *governor =
        json_string_value(json_object_get(result->machine, "governor"));
    if (governor && !text_equal(governor, "performance") &&
        !text_equal(governor, "userspace"))
        result_warn(
            result, "governor",
            "the CPU governor is '%s', so the clock speed may vary; for "
            "steadier times, run: cpupower frequency-set -g performance",
            governor);
    double load =
        json_number_value(json_object_get(result->machine, "other_load_cpus"));
    if (load > BUSY_CPUS)
        result_warn(result, "load",
                    "other work kept %.1f CPUs busy during the run; stop it, "
                    "or keep away from it with --cpus",
                    load);
}

/* With its settings only where the run has other work too. */
static char *name_case(const struct result *result,
                       const struct bench_case *bench)
{
    const struct bench_case *first = result->cases,
                            *last = first + result->case_count - 1;
    bool is_only_work =
        case_compare(first, last, MATCH_THREADS | MATCH_CHOICES) == 0;
    char *name = is_only_work ? text_copy(bench->workload)
                              : analysis_benchmark_name(bench);
    text_append(&name, " on ", "%s", bench->label);
    return name;
}

void doubts_add(struct result *result, bool even_rounds)
{
    double confidence =
        summary_corrected(DOUBT_CONFIDENCE, (double)result->case_count);
    for (size_t i = 0; i < result->case_count; i++) {
        const struct bench_case *bench = &result->cases[i];
        if (bench->status != STATUS_OK || bench->fork_count == 0)
            continue;
        /* A search's own figures are not offered as findings. */
        if (bench->stage != STAGE_NONE && bench->stage != STAGE_CONFIRM)
            continue;
        char *name = name_case(result, bench);
        if (even_rounds)
            check_drift(result, bench, name, confidence);
        check_warmup(result, bench, name, confidence);
        check_first_fork(result, bench, name);
        free(name);
    }
    check_machine(result);
}
