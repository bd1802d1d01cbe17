#include "harness/run/measure.h"

#include <signal.h>
#include <sys/wait.h>

#include "harness/base/clock.h"
#include "harness/process/process.h"
#include "harness/process/resident.h"
#include "harness/program/command.h"

#define DEFAULT_TIMEOUT_NS (10 * MINUTE_NS)
enum { JITTER_STEP_BYTES = 16, JITTER_STEPS = 512 };

struct watch {
    const struct measurement *measurement;
    struct intake *intake;
    int64_t last_sum_bytes;
};

static int64_t read_resident(struct watch *watch, pid_t pid)
{
    const struct measurement *measurement = watch->measurement;
    /* Under a wrapper, the worker is known only once it has said hello. */
    if (measurement->settings->wrapper.count > 0)
        pid = watch->intake->pid;
    if (!measurement->settings->command)
        return resident_bytes(pid) - measurement->benchmark->trace_bytes;
    /* Between fork and exec, a process counts twice: believe the lower of two.
     */
    int64_t earlier_bytes = watch->last_sum_bytes;
    watch->last_sum_bytes = resident_bytes_below(pid);
    return LESSER(earlier_bytes, watch->last_sum_bytes);
}

static void on_record(void *context, char *line)
{
    intake_record(((struct watch *)context)->intake, line);
}

static bool on_tick(void *context, pid_t pid, int64_t now_ns)
{
    struct watch *watch = context;
    const struct measurement *measurement = watch->measurement;
    struct intake *intake = watch->intake;
    if (measurement->on_tick)
        measurement->on_tick(measurement->context);
    int64_t rss_bytes = read_resident(watch, pid);
    if (rss_bytes > 0 && !intake->done)
        intake_memory(intake, now_ns, rss_bytes);
    return intake->highest_rss_bytes <=
           measurement->settings->memory_limit_bytes;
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

static int64_t timeout_ns(const struct measurement *measurement)
{
    const struct benchmark *benchmark = measurement->benchmark;
    if (measurement->settings->timeout_ns)
        return measurement->settings->timeout_ns + (int64_t)benchmark->soak_ns;
    double asked_ns =
        (double)benchmark->warmup * (double)benchmark->warmup_ns +
        (double)benchmark->iterations * (double)benchmark->iteration_ns;
    asked_ns += (double)benchmark->soak_ns;
    if (benchmark->workload->idle_ns)
        asked_ns += (double)benchmark->workload->idle_ns(&benchmark->config);
    return DEFAULT_TIMEOUT_NS +
           (int64_t)LESSER(asked_ns, (double)MAX_EXACT_INTEGER);
}

static void judge_ending(struct intake *intake,
                         const struct process_outcome *outcome)
{
    int status =
        outcome->wait_status ? outcome->wait_status : intake->command_status;
    if (intake->done && status == 0 && fork_first_measured(&intake->fork))
        return;
    char *end = process_describe_end(status, outcome->output);
    if (intake->verifying)
        intake_fail(intake, STATUS_INVALID,
                    "verification met a damaged pointer: %s", end);
    else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        intake_fail(intake, STATUS_CRASHED,
                    "%s, perhaps by the kernel for want of memory", end);
    else
        intake_fail(intake, STATUS_CRASHED, "%s%s",
                    status == 0 ? "ended before its work was done: " : "", end);
    free(end);
}

static void deduct_trace(int64_t *rss_bytes, const struct benchmark *benchmark)
{
    if (*rss_bytes != UNKNOWN)
        *rss_bytes = GREATER(*rss_bytes - benchmark->trace_bytes, 0);
}

static void judge(const struct measurement *measurement, struct intake *intake,
                  const struct process_outcome *outcome)
{
    struct fork *fork = &intake->fork;
    int64_t limit_bytes = measurement->settings->memory_limit_bytes;
    deduct_trace(&fork->peak_rss_bytes, measurement->benchmark);
    for (size_t i = 0; i < fork->vitals_count; i++)
        deduct_trace(&fork->vitals[i].rss_bytes, measurement->benchmark);
    /* The kernel knows the peak of a command's largest process, not their sum.
     */
    if (fork->peak_rss_bytes == UNKNOWN || measurement->settings->command)
        fork->peak_rss_bytes =
            GREATER(fork->peak_rss_bytes, intake->highest_rss_bytes);
    int64_t peak_bytes =
        GREATER(fork->peak_rss_bytes, intake->highest_rss_bytes);

    if (outcome->end == PROCESS_INTERRUPTED)
        fork->status = STATUS_INTERRUPTED;
    else if (outcome->end == PROCESS_TIMED_OUT)
        intake_fail(
            intake, STATUS_TIMEOUT,
            "still running after %s; raise --timeout if it is only slow",
            units_exact_time((uint64_t)timeout_ns(measurement)).text);
    else if (peak_bytes > limit_bytes)
        intake_fail(intake, STATUS_OVER_LIMIT,
                    "resident memory reached %s, above the limit of %s",
                    units_bytes((double)peak_bytes).text,
                    units_bytes((double)limit_bytes).text);
    else
        judge_ending(intake, outcome);
    if (measurement->settings->command && !intake->witnessed)
        intake_fail(intake, STATUS_INVALID,
                    "no process of the command proved which library served it");
}

void measure_fork(const struct measurement *measurement, struct intake *intake)
{
    const struct run_settings *settings = measurement->settings;
    struct launch launch;
    if (settings->command) {
        command_launch(&launch, measurement->allocator, settings,
                       measurement->benchmark);
    } else {
        intake->fork.jitter_bytes = jitter_bytes(settings, measurement->round);
        launch_worker(&launch, measurement->allocator, settings);
        launch_add_benchmark(&launch, measurement->benchmark,
                             measurement->allocator, settings,
                             intake->fork.jitter_bytes);
        launch_add_settings(&launch, measurement->allocator,
                            measurement->benchmark->live_bytes);
    }

    struct watch watch = {measurement, intake};
    struct process_request request = {
        .argv = launch.argv.items,
        .env = launch.env.items,
        .cpus = settings->pinned ? &settings->cpus : NULL,
        .timeout_ns = timeout_ns(measurement),
        .input = settings->input,
        .data_fd = measurement->benchmark->trace
                       ? measurement->benchmark->trace->fd
                       : 0,
        .drop_stdout = settings->command != NULL,
        .show_output = settings->show_output,
        .context = &watch,
        .on_record = on_record,
        .on_tick = on_tick,
    };
    struct process_outcome outcome;
    struct error err;
    intake->start_ns = clock_now_ns();
    if (process_run(&request, &outcome, &err))
        judge(measurement, intake, &outcome);
    else
        intake_fail(intake, STATUS_CRASHED, "%s", err.text);
    intake->fork.elapsed_ns = clock_now_ns() - intake->start_ns;
    launch_release(&launch);
}
