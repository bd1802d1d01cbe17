/* gcbench soak: one long fork of each case, and why its memory grew. */
#include "harness/analysis/findings/diagnose.h"
#include "harness/cli/workbench.h"
#include "harness/process/interrupt.h"

/* The fork that is under way, added to its case as if it had been interrupted.
 */
struct fork_so_far {
    struct workbench *bench;
    struct bench_case *soaked;
    struct fork fork;
};

static void add_fork_so_far(void *context)
{
    struct fork_so_far *so_far = context;
    const struct intake *under_way = so_far->bench->session.under_way;
    if (under_way) {
        so_far->fork = under_way->fork;
        so_far->fork.round = 0;
        so_far->fork.status = STATUS_INTERRUPTED;
        so_far->soaked->forks = &so_far->fork;
        so_far->soaked->fork_count = 1;
    }
    diagnose_case(so_far->soaked, so_far->bench->settings.memory_limit_bytes,
                  so_far->bench->result.confidence);
}

static void remove_fork_so_far(void *context)
{
    struct fork_so_far *so_far = context;
    struct bench_case *soaked = so_far->soaked;
    if (soaked->forks == &so_far->fork) {
        soaked->forks = NULL;
        soaked->fork_count = 0;
    }
    if (soaked->diagnosis)
        shape_release(&diagnosis_shape, soaked->diagnosis);
    free(soaked->diagnosis);
    soaked->diagnosis = NULL;
}

static void soak_all(struct workbench *bench)
{
    struct result *result = &bench->result;
    int64_t duration_ns = bench->options->duration_ns == UNKNOWN
                              ? MINUTE_NS
                              : bench->options->duration_ns;
    for (size_t i = 0; i < bench->plan.benchmark_count; i++) {
        struct benchmark *benchmark = &bench->plan.benchmarks[i];
        benchmark->soak_ns = (uint64_t)duration_ns;
        benchmark->warmup = 0;
        benchmark->iterations = 1;
    }
    workbench_add_cases(bench);
    bench->session.time_limit_ns =
        (int64_t)LESSER((double)duration_ns * (double)result->case_count,
                        (double)MAX_EXACT_INTEGER);
    for (size_t i = 0; i < result->case_count && !interrupt_signal(); i++) {
        struct fork_so_far so_far = {bench, &result->cases[i]};
        bench->session.partial_save =
            (struct partial_save){&so_far, add_fork_so_far, remove_fork_so_far};
        session_run_fork(&bench->session, i);
        bench->session.partial_save = (struct partial_save){0};
        diagnose_case(&result->cases[i], bench->settings.memory_limit_bytes,
                      result->confidence);
        outputs_save(&bench->outputs, result);
    }
    result->complete = !interrupt_signal();
}

static int soak(struct options *options, struct error *err)
{
    struct workbench bench;
    int status = EXIT_USAGE;
    if (workbench_plan(&bench, options, err) &&
        workbench_start_from_today(&bench, err) &&
        workbench_open_allocators(&bench, false, err) &&
        workbench_start(&bench, DEFAULT_CONFIDENCE, err)) {
        soak_all(&bench);
        status = workbench_finish(&bench, err);
    }
    workbench_release(&bench);
    return status;
}

const struct command command_soak = {
    "soak",
    MEASURING_COMMAND | TAKES_ALLOC | TAKES_WORKLOADS | TAKES_PROGRAM |
        FOR_SOAK,
    " [-- COMMAND [ARG...]]",
    "run for a long time, and say whether the memory of a workload or of your "
    "own program grows, and why",
    "gcbench soak --workload=cache --key=identity --alloc=bdwgc --duration=12s",
    soak};
