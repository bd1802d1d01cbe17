#include "harness/run/measure.h"

#include <signal.h>
#include <sys/wait.h>

#include "harness/base/clock.h"
#include "harness/model/secrets.h"
#include "harness/process/process.h"
#include "harness/process/records.h"

#define DEFAULT_TIMEOUT_NS (10 * MINUTE_NS)

/* A worker may warm up for longer than it was asked to. */
enum { MOST_EXTRA_ITERATIONS = 1000 };

struct watch {
    const struct measurement *measurement;
    struct intake *intake;
    struct launch launch;
    bool called_off;
};

static void on_record(void *context, char *line)
{
    records_take(((struct watch *)context)->intake, line);
}

static void on_output(void *context, const char *text)
{
    struct watch *watch = context;
    const struct runner *runner = watch->measurement->settings->runner;
    if (runner->hear)
        runner->hear(&watch->launch, watch->intake, text);
}

static void on_turn(void *context, int64_t start_ns, int64_t end_ns)
{
    struct intake *intake = ((struct watch *)context)->intake;
    *APPEND(intake->turns, intake->turn_count) =
        (struct span){start_ns, end_ns};
}

static bool on_tick(void *context, pid_t pid, int64_t now_ns)
{
    struct watch *watch = context;
    const struct measurement *measurement = watch->measurement;
    struct intake *intake = watch->intake;
    watch->called_off =
        measurement->on_tick && !measurement->on_tick(measurement->context);
    if (watch->called_off || intake->damaged)
        return false;
    /* Under a wrapper, the process is known only once it has said hello. */
    if (measurement->settings->wrapper.count > 0 ||
        (measurement->allocator->spec.command && intake->pid > 0))
        pid = intake->pid;
    int64_t rss_bytes = measurement->settings->runner->watch(
        measurement, &watch->launch, intake, pid);
    if (rss_bytes > 0 && !intake->done)
        intake_memory(intake, now_ns, rss_bytes);
    return intake->highest_rss_bytes <=
           measurement->settings->memory_limit_bytes;
}

static int64_t timeout_ns(const struct measurement *measurement)
{
    const struct benchmark *benchmark = measurement->benchmark;
    if (measurement->timeout_ns)
        return measurement->timeout_ns +
               (int64_t)(benchmark->soak_ns + benchmark->stop_after_ns);
    double asked_ns =
        (double)benchmark->warmup * (double)benchmark->warmup_ns +
        (double)benchmark->iterations * (double)benchmark->iteration_ns;
    asked_ns += (double)(benchmark->soak_ns + benchmark->stop_after_ns +
                         benchmark->idle_ns);
    if (benchmark_is_paced(benchmark)) {
        struct pace pace = benchmark->workload->pace(&benchmark->config);
        asked_ns += (double)(benchmark->warmup + benchmark->iterations) *
                    (double)pace.requests * SECOND_NS / (double)pace.per_second;
    }
    int64_t patience_ns = DEFAULT_TIMEOUT_NS;
    if (measurement->patience_ns > 0 && measurement->patience_ns < patience_ns)
        patience_ns = measurement->patience_ns / SECOND_NS * SECOND_NS;
    return patience_ns + (int64_t)LESSER(asked_ns, (double)MAX_EXACT_INTEGER);
}

/* A shell reports a killed child by its own status. */
static bool was_killed(int status)
{
    enum { SHELL_SIGNAL_BASE = 128 };
    return WIFSIGNALED(status)
               ? WTERMSIG(status) == SIGKILL
               : WEXITSTATUS(status) == SHELL_SIGNAL_BASE + SIGKILL;
}

static void judge_ending(const struct benchmark *benchmark,
                         struct intake *intake,
                         const struct process_outcome *outcome)
{
    int status =
        outcome->wait_status ? outcome->wait_status : intake->command_status;
    if (intake->done && status == 0 &&
        (fork_first_measured(&intake->fork) || benchmark->iterations == 0))
        return;
    char *end = process_describe_end(status, outcome->output);
    if (outcome->met_oom_killer && was_killed(status))
        intake_fail(
            intake, STATUS_OOM,
            "the kernel killed it for want of memory, at about %s resident; "
            "measure something smaller, as with --live",
            units_bytes((double)GREATER(intake->highest_rss_bytes, 0)).text);
    else if (intake->verifying)
        intake_fail(intake, STATUS_INVALID,
                    "verification met a damaged pointer: %s", end);
    else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        intake_fail(intake, STATUS_CRASHED,
                    "%s, perhaps by the kernel for want of memory", end);
    else
        intake_fail(intake, STATUS_CRASHED, "%s%s%s",
                    status == 0 ? "ended before its work was done: " : "", end,
                    intake->done && WIFEXITED(status) &&
                            WEXITSTATUS(status) == 1 && !*outcome->output
                        ? "; if that is normal, add --ignore-failure"
                        : "");
    free(end);
}

static void judge(const struct measurement *measurement, struct intake *intake,
                  const struct process_outcome *outcome)
{
    struct fork *fork = &intake->fork;
    int64_t limit_bytes = measurement->settings->memory_limit_bytes;
    const struct runner *runner = measurement->settings->runner;
    intake->suspended = outcome->suspended;
    int64_t peak_bytes =
        GREATER(fork->peak_rss_bytes, intake->highest_rss_bytes);

    /* The launcher reports a server's death itself. */
    if (outcome->met_oom_killer && fork->status == STATUS_CRASHED &&
        was_killed(intake->command_status))
        fork->status = STATUS_OOM;

    if (outcome->read_stdin)
        intake_fail(intake, STATUS_INVALID,
                    "the program reads its standard input, and the data on "
                    "gcbench's own cannot be read again for every "
                    "fork; save it to a file and give that as --input, or add "
                    "</dev/null");
    if (outcome->end == PROCESS_INTERRUPTED ||
        outcome->end == PROCESS_ABANDONED)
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
        judge_ending(measurement->benchmark, intake, outcome);
    runner->judge(measurement, intake);
}

/* This comes before any other cause, since it may have brought that about. */
static void check_files(const struct allocator *allocator,
                        struct intake *intake)
{
    const struct relied_file *file = allocator_changed_file(allocator);
    if (!file || intake->fork.status == STATUS_INTERRUPTED)
        return;
    intake->fork.status = STATUS_INVALID;
    free(intake->fork.message);
    intake->fork.message = text_format(
        "%s was %s during the run; measure a copy that nothing changes",
        file->path,
        stamp_of(file->path).exists ? "replaced or changed" : "removed");
}

static struct process_request begin(struct watch *watch,
                                    const struct measurement *measurement,
                                    struct intake *intake)
{
    const struct run_settings *settings = measurement->settings;
    *watch = (struct watch){measurement, intake};
    settings->runner->launch(&watch->launch, measurement, &intake->fork);
    if (measurement->benchmark->workload)
        intake->most_iterations = (size_t)(measurement->benchmark->warmup +
                                           measurement->benchmark->iterations) +
                                  MOST_EXTRA_ITERATIONS;
    intake->start_ns = clock_now_ns();
    return (struct process_request){
        .argv = watch->launch.argv.items,
        .env = watch->launch.env.items,
        .cpus = settings->pinned ? &settings->cpus : NULL,
        .timeout_ns = timeout_ns(measurement),
        .turn_ns = measurement->turn_ns,
        .expected_ns = measurement->expected_ns,
        .disposable = settings->runner->is_self_contained &&
                      !measurement->benchmark->soak_ns,
        .input = watch->launch.input,
        .detects_reading = watch->launch.detects_reading,
        .data_fd = watch->launch.data_fd,
        .drop_stdout = watch->launch.drop_stdout,
        .has_guard = watch->launch.has_guard,
        .show_output = settings->show_output,
        .context = watch,
        .on_record = on_record,
        .on_output = on_output,
        .on_turn = on_turn,
        .on_tick = on_tick,
    };
}

/* With no `outcome`, the process could not be started, and `err` says why. */
static void conclude(struct watch *watch, struct process_outcome *outcome,
                     const struct error *err)
{
    struct intake *intake = watch->intake;
    if (outcome && watch->called_off)
        outcome->end = PROCESS_INTERRUPTED;
    watch->measurement->settings->runner->settle(watch->measurement,
                                                 &watch->launch, intake);
    if (outcome)
        judge(watch->measurement, intake, outcome);
    else
        intake_fail(intake, STATUS_CRASHED, "%s", err->text);
    check_files(watch->measurement->allocator, intake);
    secrets_scrub(secrets_of_process(), &intake->fork.message);
    for (size_t i = 0; i < intake->doubts.count; i++)
        secrets_scrub(secrets_of_process(), &intake->doubts.items[i]);
    intake->fork.round = watch->measurement->round;
    intake_check(intake);
    intake->fork.elapsed_ns = clock_now_ns() - intake->start_ns;
    launch_release(&watch->launch);
}

void measure_fork(const struct measurement *measurement, struct intake *intake)
{
    struct watch watch;
    struct process_request request = begin(&watch, measurement, intake);
    struct process_outcome *outcome = memory_new(1, sizeof *outcome);
    struct error err;
    bool started = process_run(&request, outcome, &err);
    conclude(&watch, started ? outcome : NULL, &err);
    free(outcome);
}

/* The scheduler has found the driver a CPU that others leave free. */
static cpu_set_t choose_cpu(const struct run_settings *settings)
{
    size_t cpu = (size_t)GREATER(sched_getcpu(), 0);
    while (settings->pinned && !CPU_ISSET(cpu, &settings->cpus))
        cpu = (cpu + 1) % CPU_SETSIZE;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    return only;
}

bool measure_in_turns(const struct measurement *measurements,
                      struct intake *const *intakes, size_t count)
{
    cpu_set_t cpu = choose_cpu(measurements[0].settings);
    struct watch watches[MOST_IN_TURNS];
    struct process_request requests[MOST_IN_TURNS] = {0};
    for (size_t i = 0; i < count; i++) {
        requests[i] = begin(&watches[i], &measurements[i], intakes[i]);
        if (!measurements[i].uses_all_cpus)
            requests[i].cpus = &cpu;
    }
    struct process_outcome *outcomes = memory_new(count, sizeof *outcomes);
    struct error err;
    bool started = process_run_in_turns(requests, outcomes, count, &err);
    for (size_t i = 0; i < count; i++)
        conclude(&watches[i], started ? &outcomes[i] : NULL, &err);
    free(outcomes);
    return started;
}
