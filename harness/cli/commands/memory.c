/* gcbench memory: where a program's memory is, and what gives it back. */
#include <math.h>

#include "harness/cli/workbench.h"
#include "harness/memory/remedy.h"
#include "harness/process/interrupt.h"
#include "harness/program/leak_watch.h"

#define DEFAULT_MAX_SLOWDOWN 0.05
#define LEAST_DEFAULT_TIME_NS (75 * SECOND_NS)

/* By default a slow program gets time for this many runs. */
enum { RUNS_OF_TIME = 16 };

static void seek_remedy(struct workbench *bench,
                        const struct benchmark *untracked,
                        struct contenders *opened)
{
    const struct bench_case *today = bench->result.cases;
    if (today->status != STATUS_OK || !today->memory ||
        bench->result.max_slowdown == 0 ||
        !parts_allow_remedy(&today->memory->typical))
        return;
    int64_t limit_ns = bench->options->max_time_ns,
            run_ns = today->forks->elapsed_ns;
    if (limit_ns == UNKNOWN)
        limit_ns = GREATER(LEAST_DEFAULT_TIME_NS, RUNS_OF_TIME * run_ns);
    bench->session.time_limit_ns = limit_ns;
    progress_clear(&bench->progress);
    if (!bench->options->quiet)
        fprintf(stderr,
                "gcbench: to find a remedy, the program will run again: "
                "usually 10 to 25 times, of up to %s each, "
                "and for at most about %s in all. "
                "--max-slowdown=0 skips that.\n",
                units_time((double)run_ns).text,
                units_time((double)limit_ns).text);
    /* A remedy will be used on all the CPUs, and arenas depend on their number.
     */
    bench->settings.pinned = false;
    /* The cases will move, and the breakdown does not. */
    struct trials trials = {
        &bench->session, untracked, bench->contenders.items[0], today->memory,
        GREATER(LESSER(limit_ns / 3 * 2, limit_ns - 4 * run_ns), limit_ns / 2)};
    remedy_find(&trials, limit_ns, bench->interleaving);
    *opened = trials.opened;
}

static void count_live_data_again(struct workbench *bench, size_t index)
{
    const struct bench_case *watched = &bench->result.cases[index];
    const struct fork *fork = watched->forks;
    struct breakdown *memory = watched->memory;
    if (watched->status != STATUS_OK || !memory || !leak_watch_recount_ns(fork))
        return;
    struct benchmark *benchmark = bench->plan.benchmarks;
    uint64_t duration_ns = benchmark->soak_ns;
    benchmark->soak_ns = (uint64_t)leak_watch_recount_ns(fork);
    struct intake *again = session_run_aside(&bench->session, index);
    benchmark->soak_ns = duration_ns;
    if (again->fork.recounted_at_exit == MAYBE_NO) {
        int64_t more_bytes =
            again->fork.recounted_bytes -
            GREATER(fork->reachable_bytes, fork->recounted_bytes);
        parts_add_reachable(&memory->typical, more_bytes);
        if (memory->peak.live_bytes < memory->typical.live_bytes)
            parts_add_reachable(&memory->peak, more_bytes);
        memory->cause = parts_largest(&memory->typical);
        memory->doubtful_bytes = UNKNOWN;
    }
    intake_free(again);
}

static int measure(struct workbench *bench, struct error *err)
{
    const struct options *options = bench->options;
    struct benchmark *watched = bench->plan.benchmarks;
    watched->reads_typical_rss = true;
    struct benchmark untracked = *watched;
    untracked.stop_after_ns = watched->soak_ns =
        (uint64_t)(options->duration_ns == UNKNOWN ? MINUTE_NS
                                                   : options->duration_ns);
    bench->result.max_slowdown = isnan(options->max_slowdown)
                                     ? DEFAULT_MAX_SLOWDOWN
                                     : options->max_slowdown;
    bench->session.uneven_rounds = true;
    workbench_add_cases(bench);
    for (size_t i = 0; i < bench->result.case_count; i++) {
        session_run_fork(&bench->session, i);
        count_live_data_again(bench, i);
    }
    struct contenders opened = {0};
    seek_remedy(bench, &untracked, &opened);
    bench->result.complete =
        !interrupt_signal() && (bench->result.cases->memory ||
                                !session_is_out_of_time(&bench->session));
    int status = workbench_finish(bench, err);
    contenders_release(&opened);
    return status;
}

static int memory(struct options *options, struct error *err)
{
    struct workbench bench;
    int status = EXIT_USAGE;
    if (workbench_plan(&bench, options, err) &&
        workbench_start_from_today(&bench, err) &&
        workbench_open_allocators(&bench, false, err) &&
        workbench_start(&bench, DEFAULT_VERDICT_CONFIDENCE, err))
        status = measure(&bench, err);
    workbench_release(&bench);
    return status;
}

const struct command command_memory = {
    "memory",
    MEASURING_COMMAND | TAKES_ALLOC | TAKES_PROGRAM | FOR_MEMORY,
    " -- COMMAND [ARG...]",
    "say where the memory of a program of your own is, and what would give it "
    "back",
    "gcbench memory -- perl -e 'my @a = map { \"x\" x 30000 } 1 .. 5000; @a = "
    "@a[-9 .. -1]; sleep 1'",
    memory};
