/* gcbench tune: the fastest allocator and settings within a memory budget. */
#include "harness/tune/tune.h"
#include "harness/cli/workbench.h"

static bool check_request(const struct workbench *bench, struct error *err)
{
    if (bench->plan.benchmark_count != 1)
        return error_set(
            err, "tune takes one workload and no lists; run it once for each");
    const struct program *program = bench->contenders.items[0]->program;
    bool has_pauses = !program || program->collector;
    for (size_t i = 0; i < bench->contenders.count; i++) {
        has_pauses |= contender_spec(bench->contenders.items[i])
                          ->known->backend->collects;
        const struct allocator_record *record =
            &bench->contenders.items[i]->allocator->record;
        if (allocator_is_reference(record))
            return error_set(err,
                             "%s is only a reference, and is never "
                             "recommended; leave it out",
                             record->name);
    }
    return has_pauses || bench->options->max_pause_ns == UNKNOWN ||
           error_set(err,
                     "--max-pause does not apply to a command that has no "
                     "collector; if a script starts one, name it with --alloc");
}

/* A runtime's every fork starts by warming up. */
static int64_t default_time_ns(const struct contenders *allocators)
{
    for (size_t i = 0; i < allocators->count; i++)
        if (allocators->items[i]->allocator->spec.known->backend->runtime)
            return 4 * MINUTE_NS;
    return 90 * SECOND_NS;
}

/* A program's own collector matters far more than any malloc beside it. */
static bool open_candidates(struct workbench *bench, struct error *err)
{
    struct options *options = bench->options;
    if (options->plan.program_count > 0 && options->specs.count == 0) {
        free(contender_own_spec(options->plan.programs, &bench->settings));
        const struct known_allocator *collector =
            contender_collector_of(options->plan.programs);
        if (collector)
            words_add(&options->specs, "%s", collector->name);
    }
    return workbench_open_allocators(bench, false, err);
}

static int tune(struct options *options, struct error *err)
{
    struct workbench bench;
    int status = EXIT_USAGE;
    if (workbench_plan(&bench, options, err) && open_candidates(&bench, err) &&
        check_request(&bench, err) &&
        workbench_start(&bench, DEFAULT_VERDICT_CONFIDENCE, err)) {
        /* Probes may pass the budget: that is how the curve gets its far end.
         */
        bench.settings.memory_limit_bytes =
            (int64_t)options->plan.available_bytes;
        struct tuner tuner = {
            .session = &bench.session,
            .benchmark = bench.plan.benchmarks,
            .bases = &bench.contenders,
            .budget_bytes = options->memory_limit_bytes,
            .max_pause_ns = options->max_pause_ns,
            .interleaving = bench.interleaving,
            .max_time_ns = options->max_time_ns == UNKNOWN
                               ? default_time_ns(&bench.contenders)
                               : options->max_time_ns,
        };
        tune_run(&tuner);
        status = workbench_finish(&bench, err);
        tuner_release(&tuner);
    }
    workbench_release(&bench);
    return status;
}

const struct command command_tune = {
    "tune",
    MEASURING_COMMAND | TAKES_ALLOC | TAKES_WORKLOADS | TAKES_PROGRAM |
        TAKES_RUNS | TAKES_ITERATIONS | FOR_TUNE,
    " [-- COMMAND [ARG...]]",
    "find the fastest allocator and settings within one process's memory "
    "budget",
    "gcbench tune --alloc=bdwgc --memory-limit=64M",
    tune};
