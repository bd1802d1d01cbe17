/* gcbench run and gcbench exec: each measures a plan in rounds. */
#include <inttypes.h>
#include <math.h>

#include "harness/cli/workbench.h"
#include "harness/report/formats/text.h"
#include "harness/run/race.h"

enum { DEFAULT_FORKS = 10 };
#define DEFAULT_PRECISION_TIME_NS (5 * MINUTE_NS)

static int64_t fixed_rounds(const struct options *options)
{
    return options->forks == UNKNOWN ? DEFAULT_FORKS : options->forks;
}

static bool is_race(const struct workbench *bench)
{
    return workbench_rivals(bench) > 1 && bench->options->forks == UNKNOWN &&
           isnan(bench->options->precision);
}

static bool check_interleaving(const struct workbench *bench, struct error *err)
{
    if (!bench->interleaving.asked_for || is_race(bench))
        return true;
    return error_set(err, "--interleave needs a race: give two allocators or "
                          "more, and neither --forks nor --precision");
}

static bool is_imprecise(struct question *question, struct round *next)
{
    (void)next;
    const struct workbench *bench = question->context;
    return question->rounds < fixed_rounds(bench->options) ||
           !analysis_is_precise(&bench->result, bench->options->precision);
}

static void record_stop(struct result *result, enum stop_reason reason,
                        double precision, int64_t rounds)
{
    struct stopping *stopping = result->stopping = shape_new(&stopping_shape);
    *stopping = (struct stopping){reason, precision, NAN, rounds};
    for (const struct bench_case *at = result->cases;
         at < END_OF(result->cases, result->case_count); at++) {
        struct summary summary = summary_of_case(
            at, criterion_judged(result).shown, analysis_confidence(result));
        if (!case_failed(at) && !case_raced(at))
            stopping->reached =
                fmax(stopping->reached, summary.error / summary.mean);
    }
}

static void measure(struct workbench *bench)
{
    const struct options *options = bench->options;
    struct question question = {.limit_ns = GREATER(options->max_time_ns, 0),
                                .fail_fast = options->fail_fast,
                                .context = bench};
    if (isnan(options->precision)) {
        question.most_rounds = is_race(bench) ? 0 : fixed_rounds(options);
    } else {
        question.choose = is_imprecise;
        question.limit_ns =
            question.limit_ns ? question.limit_ns : DEFAULT_PRECISION_TIME_NS;
    }
    enum rounds_end end =
        is_race(bench) ? race_run(&bench->session, &question,
                                  (struct race_terms){bench->interleaving})
                       : rounds_run(&bench->session, &question);
    bench->result.complete = end != ROUNDS_CUT_SHORT;
    if (end == ROUNDS_OUT_OF_TIME)
        record_stop(&bench->result, STOP_MAX_TIME, options->precision,
                    question.rounds);
    else if (end == ROUNDS_SETTLED && !isnan(options->precision) &&
             result_has_status(&bench->result, STATUS_OK))
        record_stop(&bench->result, STOP_PRECISION, options->precision,
                    question.rounds);
}

static struct brief show_rounds(const struct workbench *bench)
{
    int64_t rounds = fixed_rounds(bench->options);
    if (is_race(bench))
        return brief_format("a race");
    return brief_format("%s%" PRId64 " round%s",
                        isnan(bench->options->precision) ? "" : "at least ",
                        rounds, rounds == 1 ? "" : "s");
}

static struct brief show_iterations(uint64_t count, uint64_t each_ns)
{
    return brief_format("%" PRIu64 "%s%s", count, count && each_ns ? " x " : "",
                        count && each_ns ? units_exact_time(each_ns).text : "");
}

static int print_plan(const struct workbench *bench, struct error *err)
{
    struct table table = {0};
    table_key(&table, "Benchmark");
    table_key(&table, "Allocator");
    table_column(&table, "Live data");
    table_column(&table, "Warm-up");
    table_column(&table, "Iterations");
    for (size_t i = 0; i < bench->result.case_count; i++) {
        const struct benchmark *benchmark = bench->session.cases[i].benchmark;
        char *name = analysis_benchmark_name(&bench->result.cases[i]);
        table_text(&table, name);
        table_text(&table, bench->result.cases[i].label);
        table_text(&table, benchmark->live_bytes
                               ? units_bytes((double)benchmark->live_bytes).text
                               : "");
        table_text(
            &table,
            show_iterations(benchmark->warmup, benchmark->warmup_ns).text);
        table_text(&table, show_iterations(benchmark->iterations,
                                           benchmark->iteration_ns)
                               .text);
        free(name);
    }
    struct document document = {0};
    document_add(&document, BLOCK_HEADING,
                 "Plan: %zu case%s in %s, mode %s; nothing was measured.",
                 bench->result.case_count,
                 bench->result.case_count == 1 ? "" : "s",
                 show_rounds(bench).text, mode_names[bench->result.mode]);
    document_add_table(&document, NULL, &table);
    text_render(stdout, &document, false);
    document_release(&document);
    return outputs_flush_stdout(err) ? EXIT_CLEAN : EXIT_FAILED;
}

static int run(struct options *options, struct error *err)
{
    struct workbench bench;
    int status = EXIT_USAGE;
    if (workbench_plan(&bench, options, err) &&
        workbench_open_allocators(&bench, true, err) &&
        check_interleaving(&bench, err) &&
        workbench_start(&bench,
                        is_race(&bench) ? DEFAULT_VERDICT_CONFIDENCE
                                        : DEFAULT_CONFIDENCE,
                        err)) {
        workbench_add_cases(&bench);
        if (!options->dry_run)
            measure(&bench);
        status = options->dry_run ? print_plan(&bench, err)
                                  : workbench_finish(&bench, err);
    }
    workbench_release(&bench);
    return status;
}

const struct command command_exec = {
    "exec",
    MEASURING_COMMAND | TAKES_ALLOC | TAKES_PROGRAM | TAKES_COMMANDS |
        TAKES_RUNS | TAKES_ROUNDS,
    " -- COMMAND [ARG...]",
    "measure a program of your own under each malloc, or compare several "
    "programs",
    "gcbench exec -- perl -e 'my @a = map { [$_] } 1 .. 1e6'",
    run};

const struct command command_run = {
    "run",
    MEASURING_COMMAND | TAKES_ALLOC | TAKES_WORKLOADS | TAKES_ITERATIONS |
        TAKES_ROUNDS | FOR_RUN,
    "",
    "measure allocators and collectors, each in fresh processes, and say which "
    "is fastest",
    "gcbench --alloc=bdwgc,mimalloc --max-depth=12",
    run};
