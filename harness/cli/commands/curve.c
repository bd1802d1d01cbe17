/* gcbench curve: time against heap size. */
#include "harness/curve/curve.h"
#include "harness/cli/workbench.h"
#include "harness/resolve/spec_list.h"

#define TIME_FOR_A_COLLECTOR_NS (75 * SECOND_NS)
#define TIME_FOR_A_RUNTIME_NS (4 * MINUTE_NS) /* Each fork must warm up. */
#define LEAST_TIME_FOR_A_PROGRAM_NS (30 * SECOND_NS)
enum { DEFAULT_ROUNDS = 10, RUNS_FOR_A_COLLECTOR = 80 };

/* The native collectors, and the C library's malloc. */
static void choose_allocators(struct workbench *bench)
{
    for (size_t i = 0; catalog[i]; i++) {
        const struct known_allocator *known = catalog[i];
        if ((!known->backend->collects && !known->is_libc) ||
            known->backend->runtime)
            continue;
        struct error absent;
        struct contender *contender =
            contender_open(known->name, NULL, &bench->settings, &absent);
        if (contender)
            words_add(&bench->options->specs, "%s", known->name);
        contender_free(contender);
    }
}

static bool choose_programs_collectors(struct workbench *bench,
                                       struct error *err)
{
    struct program *program = bench->options->plan.programs;
    free(contender_own_spec(program, &bench->settings));
    const struct known_allocator *known = contender_collector_of(program);
    if (!known) {
        char *names = NULL;
        for (size_t i = 0; catalog[i]; i++)
            if (catalog[i]->backend->program)
                text_append(&names, " or ", "--alloc=%s", catalog[i]->name);
        error_set(err,
                  "%s uses no collector that gcbench knows, so it has no heap "
                  "to size. If it is a script that starts a program that does, "
                  "add %s. To compare mallocs, use exec",
                  program->command.items[0], names);
        free(names);
        return false;
    }
    const char *keys = known->backend->program->usual_keys;
    spec_list_expand(&bench->options->specs,
                     brief_format("%s%s", known->name, keys ? keys : "").text,
                     SIZE_MAX);
    return true;
}

/* 0 if there is nothing to size. `run_ns` is that of a program, if it is known.
 */
static int64_t default_time_ns(const struct workbench *bench, int64_t run_ns)
{
    int64_t total_ns = 0;
    for (size_t i = 0; i < bench->contenders.count; i++) {
        const struct contender *base = bench->contenders.items[i];
        if (survey_can_size(base))
            total_ns += run_ns ? RUNS_FOR_A_COLLECTOR * run_ns
                        : contender_spec(base)->known->backend->runtime
                            ? TIME_FOR_A_RUNTIME_NS
                            : TIME_FOR_A_COLLECTOR_NS;
    }
    return run_ns ? GREATER(total_ns, LEAST_TIME_FOR_A_PROGRAM_NS) : total_ns;
}

static bool prepare(struct workbench *bench, struct error *err)
{
    if (bench->plan.benchmark_count != 1)
        return error_set(
            err, "curve takes one workload and no lists; run it once for each");
    if (bench->options->specs.count == 0 && !bench->settings.measures_programs)
        choose_allocators(bench);
    else if (bench->options->specs.count == 0 &&
             !choose_programs_collectors(bench, err))
        return false;
    if (!workbench_open_allocators(bench, false, err))
        return false;
    return default_time_ns(bench, 0) > 0 ||
           error_set(err, "curve needs an allocator that takes heap=, and is "
                          "not given it; see gcbench list");
}

/* The program on the first collector that is to be sized, with no settings. */
static bool find_today(struct survey *survey, struct workbench *bench,
                       struct error *err)
{
    const struct contender *sized = NULL;
    for (size_t i = bench->contenders.count; i-- > 0;)
        sized = survey_can_size(bench->contenders.items[i])
                    ? bench->contenders.items[i]
                    : sized;
    if (!sized || !sized->program)
        return true;
    const char *name = contender_spec(sized)->known->name;
    for (size_t i = 0; i < bench->contenders.count; i++)
        if (text_equal(contender_spec(bench->contenders.items[i])->unlabelled,
                       name))
            survey->today = bench->contenders.items[i];
    if (!survey->today)
        survey->today = *APPEND(survey->opened.items, survey->opened.count) =
            contender_open(name, sized->program, &bench->settings, err);
    return survey->today;
}

static void measure(struct survey *survey, struct workbench *bench)
{
    const struct options *options = bench->options;
    int64_t run_ns = survey->today ? curve_look_at_program(survey) : 0;
    survey->rounds =
        options->forks == UNKNOWN ? DEFAULT_ROUNDS : options->forks;
    survey->max_time_ns = options->max_time_ns != UNKNOWN
                              ? options->max_time_ns
                              : default_time_ns(bench, run_ns) *
                                    GREATER(survey->rounds, DEFAULT_ROUNDS) /
                                    DEFAULT_ROUNDS;
    progress_clear(&bench->progress);
    if (run_ns && !options->quiet)
        fprintf(stderr,
                "gcbench: a run takes %s, so this will take up to about %s. "
                "--max-time changes that.\n",
                units_time((double)run_ns).text,
                units_time((double)survey->max_time_ns).text);
    curve_run(survey);
}

static int curve(struct options *options, struct error *err)
{
    struct workbench bench;
    struct survey survey = {.session = &bench.session,
                            .bases = &bench.contenders};
    int status = EXIT_USAGE;
    if (workbench_plan(&bench, options, err) && prepare(&bench, err) &&
        find_today(&survey, &bench, err) &&
        workbench_start(&bench, DEFAULT_VERDICT_CONFIDENCE, err)) {
        survey.benchmark = bench.plan.benchmarks;
        measure(&survey, &bench);
        status = workbench_finish(&bench, err);
    }
    contenders_release(&survey.opened);
    workbench_release(&bench);
    return status;
}

const struct command command_curve = {
    "curve",
    MEASURING_COMMAND | TAKES_ALLOC | TAKES_WORKLOADS | TAKES_ITERATIONS |
        TAKES_PROGRAM | TAKES_RUNS | FOR_CURVE,
    " [-- COMMAND [ARG...]]",
    "find each collector's least heap, and its cost from a tight heap to a "
    "roomy one, for a workload or for your own program",
    "gcbench curve --alloc=bdwgc,copying,mimalloc",
    curve};
