#include "harness/run/checks/referee.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

/* Less than a clock cycle. */
#define LEAST_NS_PER_OP 0.1
/* Between passes of a workload whose sizes are drawn at random. */
#define OPS_SPREAD 0.1
#define LEAST_PATIENCE_NS (20 * SECOND_NS)
enum { TABLE_RESIZES = 32, SLOWEST_WORKER_FACTOR = 2000 };

static struct fork run_reference(const struct referee *referee,
                                 const struct benchmark *benchmark,
                                 struct program *program)
{
    /* The user's limits and wrapper are meant for the allocators under test. */
    const struct run_settings *asked = referee->settings;
    struct run_settings settings = {.runner = asked->runner,
                                    .seed = asked->seed,
                                    .memory_limit_bytes =
                                        asked->available_bytes,
                                    .available_bytes = asked->available_bytes};
    struct benchmark brief = *benchmark;
    brief.warmup = brief.iteration_ns = brief.soak_ns = 0;
    brief.iterations = program && program->steps.load ? 1 : 2;
    /* Warm-ups do the same work sooner, and need not keep up. */
    if (benchmark_is_paced(benchmark)) {
        brief.warmup = brief.iterations;
        brief.iterations = 0;
    }

    struct error err;
    struct intake *intake = intake_new();
    struct contender *reference = referee->lab->open_contender(
        program ? catalog[0]->name : catalog_reference()->name, program,
        &settings, &err);
    if (reference)
        referee->lab->measure_fork(
            &(struct measurement){&brief, reference->allocator, &settings,
                                  program, .on_tick = referee->keep_going,
                                  .context = referee->context},
            intake);
    else
        intake_fail(intake, STATUS_CRASHED, "%s", err.text);
    struct fork fork = intake_take_fork(intake);
    intake_free(intake);
    contender_free(reference);
    return fork;
}

const struct fork *referee_ruling(struct referee *referee,
                                  const struct benchmark *benchmark,
                                  struct program *program)
{
    for (size_t i = 0; i < referee->ruling_count; i++)
        if (referee->rulings[i].benchmark == benchmark &&
            referee->rulings[i].program == program)
            return &referee->rulings[i].fork;
    struct ruling *ruling = APPEND(referee->rulings, referee->ruling_count);
    *ruling = (struct ruling){benchmark, program,
                              run_reference(referee, benchmark, program)};
    return &ruling->fork;
}

void referee_release(struct referee *referee)
{
    for (size_t i = 0; i < referee->ruling_count; i++)
        shape_release(&fork_shape, &referee->rulings[i].fork);
    free(referee->rulings);
}

int64_t referee_patience_ns(const struct fork *ruling,
                            const struct benchmark *benchmark)
{
    double passes = (double)(benchmark->warmup + benchmark->iterations);
    double slowest_ns =
        (double)SLOWEST_WORKER_FACTOR * passes * (double)ruling->elapsed_ns / 2;
    return LEAST_PATIENCE_NS +
           (int64_t)fmin(fmax(slowest_ns, 0), (double)MAX_EXACT_INTEGER);
}

static bool check_checksum(const struct fork *ruling, const struct fork *fork,
                           struct error *err)
{
    if (!fork->checksum)
        return error_set(
            err, "it sent no checksum, so nothing shows that it did the work");
    return strcasecmp(fork->checksum, ruling->checksum) == 0 ||
           error_set(err,
                     "its checksum is %.40s, where the same work on the "
                     "reference allocator gave %s",
                     fork->checksum, ruling->checksum);
}

static bool check_ops(const struct fork *ruling,
                      const struct benchmark *benchmark,
                      const struct iteration *iteration, bool is_first,
                      struct error *err)
{
    if (iteration->ops == UNKNOWN)
        return error_set(err, "it sent no ops, its count of allocations");
    double first = (double)ruling->iterations[0].ops;
    double later = (double)ruling->iterations[1].ops;
    double passes = iteration_passes(iteration);
    /* A later pass may start afresh too, if it only warms a runtime up. */
    double least = passes * fmin(first, later),
           most = passes * fmax(first, later);
    double slack = (double)TABLE_RESIZES * (double)benchmark->threads;
    if (fabs(first - later) > slack)
        slack = OPS_SPREAD * most;
    if (is_first && passes == 1) {
        least = most = first;
        slack = 0;
    }
    double ops = (double)iteration->ops;
    return (ops >= least - slack && ops <= most + slack) ||
           error_set(err,
                     "it counted %" PRId64
                     " allocations in %.0f pass%s, where the work has %.0f",
                     iteration->ops, passes, passes == 1 ? "" : "es", most);
}

/* Reports set phases side by side by their places. */
static bool check_phases(const struct iteration *right,
                         const struct iteration *iteration, struct error *err)
{
    if (iteration->phase_count == 0)
        return true;
    if (iteration->phase_count != right->phase_count)
        return error_set(err, "it sent %zu phases, where the workload has %zu",
                         iteration->phase_count, right->phase_count);
    for (size_t i = 0; i < right->phase_count; i++) {
        struct brief sent = phase_title(&iteration->phases[i]);
        struct brief expected = phase_title(&right->phases[i]);
        if (!text_equal(sent.text, expected.text))
            return error_set(
                err, "its phase %zu is '%s', where the workload has '%s'",
                i + 1, sent.text, expected.text);
    }
    return true;
}

static bool check_time(const struct benchmark *benchmark,
                       const struct iteration *iteration, struct error *err)
{
    double wall_ns = (double)iteration->wall_ns;
    double ops_of_a_team = (double)iteration->ops / (double)benchmark->threads;
    if (wall_ns <= LEAST_NS_PER_OP * ops_of_a_team)
        return error_set(err,
                         "it claims %" PRId64
                         " allocations in %s, which no machine can do; wall_ns "
                         "is in nanoseconds",
                         iteration->ops, units_time(wall_ns).text);
    if (iteration->waiting_ns > iteration->wall_ns + SECOND_NS ||
        iteration->gc_ns > iteration->wall_ns + MS_NS)
        return error_set(err, "it claims to have paused or waited for longer "
                              "than the iteration took");
    if (!iteration->warmup && !benchmark->soak_ns &&
        iteration->wall_ns < (int64_t)benchmark->iteration_ns)
        return error_set(err,
                         "an iteration ended after %s, short of iteration-ns",
                         units_time(wall_ns).text);
    return true;
}

static bool check_requests(const struct benchmark *benchmark,
                           const struct iteration *iteration, struct error *err)
{
    if (!benchmark_is_paced(benchmark) || iteration->warmup)
        return true;
    struct pace pace = benchmark->workload->pace(&benchmark->config);
    double due = (double)pace.requests * iteration_passes(iteration), timed = 0;
    for (size_t i = 0; i < iteration->request_bucket_count; i++)
        timed += (double)iteration->requests[i].count;
    if (timed != due * (double)benchmark->threads ||
        iteration->request_max_ns == UNKNOWN)
        return error_set(err,
                         "it timed %.0f requests of %.0f; send 'requests' "
                         "records, and request_max_ns",
                         timed, due * (double)benchmark->threads);
    return (double)iteration->wall_ns >= (due - iteration_passes(iteration)) *
                                             SECOND_NS /
                                             (double)pace.per_second ||
           error_set(err, "it served requests before they were due");
}

static bool check_iterations(const struct fork *ruling,
                             const struct benchmark *benchmark,
                             const struct fork *fork, struct error *err)
{
    uint64_t warmups = 0, measured = 0;
    double total_ns = 0;
    for (size_t i = 0; i < fork->iteration_count; i++) {
        const struct iteration *iteration = &fork->iterations[i];
        if (iteration->warmup && measured > 0)
            return error_set(err,
                             "it sent a warm-up after a measured iteration");
        warmups += iteration->warmup;
        measured += !iteration->warmup;
        total_ns += (double)iteration->wall_ns;
        if (!check_ops(ruling, benchmark, iteration, i == 0, err) ||
            !check_time(benchmark, iteration, err) ||
            !check_requests(benchmark, iteration, err) ||
            !check_phases(ruling->iterations, iteration, err))
            return false;
    }
    if (warmups < benchmark->warmup || measured != benchmark->iterations)
        return error_set(err,
                         "it sent %" PRIu64 " warm-up and %" PRIu64
                         " measured iterations, where %" PRIu64 " and %" PRIu64
                         " were asked for",
                         warmups, measured, benchmark->warmup,
                         benchmark->iterations);
    return total_ns <= (double)fork->elapsed_ns ||
           error_set(
               err,
               "its iterations claim %s, but the process lived for only %s",
               units_time(total_ns).text,
               units_time((double)fork->elapsed_ns).text);
}

static double claimed_ns(const struct fork *fork, bool of_cpu)
{
    double total_ns = 0;
    for (size_t i = 0; i < fork->iteration_count; i++)
        total_ns += (double)(of_cpu ? fork->iterations[i].cpu_ns
                                    : fork->iterations[i].wall_ns);
    return total_ns;
}

/* A process spends time outside its iterations: on starting, and on setting up
 * and verifying its data, as the reference does too. */
static bool check_against_driver(const struct fork *ruling,
                                 const struct benchmark *benchmark,
                                 int64_t startup_ns,
                                 const struct intake *intake, struct error *err)
{
    enum {
        STARTUP_FACTOR = 3,
        UNTIMED_FACTOR = 20,
        PEAK_FACTOR = 2,
        UNSEEN_PEAK_MIB = 256
    };
    const struct fork *fork = &intake->fork;
    /* A busy machine can stall any process. Times in the wrong unit would lie
     * far below the reference's. */
    bool is_near_reference =
        claimed_ns(fork, false) > claimed_ns(ruling, false) / 10;
    int64_t stall_ns = is_near_reference ? 2 * SECOND_NS : 100 * MS_NS;
    double allowed_ns = (double)(STARTUP_FACTOR * startup_ns + stall_ns) +
                        (double)benchmark->idle_ns;
    double most_factor =
        (double)UNTIMED_FACTOR *
        fmax(((double)ruling->elapsed_ns - (double)benchmark->idle_ns) /
                 claimed_ns(ruling, false),
             1);
    const double seen_ns[] = {(double)fork->elapsed_ns,
                              (double)intake->seen_cpu_ns};
    for (int of_cpu = 0; of_cpu < 2 && !benchmark->soak_ns; of_cpu++)
        if (claimed_ns(fork, of_cpu) >= 0 &&
            seen_ns[of_cpu] >
                allowed_ns + most_factor * claimed_ns(fork, of_cpu))
            return error_set(err,
                             "its iterations claim %s, but gcbench saw the "
                             "process %s for %s; %s is in nanoseconds",
                             units_time(claimed_ns(fork, of_cpu)).text,
                             of_cpu ? "use a CPU" : "run",
                             units_time(seen_ns[of_cpu]).text,
                             of_cpu ? "cpu_ns" : "wall_ns");
    return fork->peak_rss_bytes <= PEAK_FACTOR * intake->highest_rss_bytes +
                                       UNSEEN_PEAK_MIB * (int64_t)MIB ||
           error_set(
               err,
               "it claims a peak of %s, but gcbench saw at most %s; "
               "peak_rss_bytes is in bytes",
               units_bytes((double)fork->peak_rss_bytes).text,
               units_bytes((double)GREATER(intake->highest_rss_bytes, 0)).text);
}

void referee_check(const struct fork *ruling, const struct benchmark *benchmark,
                   int64_t startup_ns, struct intake *intake)
{
    struct fork *fork = &intake->fork;
    struct error err;
    if (fork->status != STATUS_OK)
        return;
    if (ruling->status != STATUS_OK)
        intake_fail(intake, STATUS_INVALID,
                    "its work cannot be checked, since the reference allocator "
                    "failed at it: %s",
                    ruling->message ? ruling->message : "interrupted");
    else if (!check_checksum(ruling, fork, &err) ||
             !check_iterations(ruling, benchmark, fork, &err) ||
             !check_against_driver(ruling, benchmark, startup_ns, intake, &err))
        intake_fail(intake, STATUS_INVALID, "%s", err.text);
    else
        text_replace(&fork->checksum, ruling->checksum);
}

void referee_check_output(const struct fork *ruling, const char *whose,
                          struct intake *intake)
{
    if (intake->fork.status != STATUS_OK)
        return;
    if (ruling->status != STATUS_OK)
        intake_fail(
            intake, STATUS_INVALID,
            "its output cannot be checked, since on the system's malloc: %s",
            ruling->message ? ruling->message : "interrupted");
    else if (!digests_agree(ruling->checksum, intake->fork.checksum))
        intake_fail(intake, STATUS_INVALID,
                    "its output is not what %s prints on the system's malloc",
                    whose);
}
