#include "harness/analysis/analysis.h"

#include <inttypes.h>
#include <math.h>

#include "harness/base/text.h"
#include "harness/model/match.h"

static const struct ratio no_ratio = {NAN, NAN, NAN, 0};

double analysis_confidence(const struct result *result)
{
    const struct stopping *stopping = result->stopping;
    bool early = stopping && stopping->reason == STOP_PRECISION;
    return early ? summary_stopped_confidence(result->confidence,
                                              (size_t)stopping->rounds)
                 : result->confidence;
}

bool analysis_is_precise(const struct result *result, double precision)
{
    const struct metric *score = criterion_judged(result).shown;
    bool precise = true;
    for (size_t i = 0; precise && i < result->case_count; i++) {
        const struct bench_case *bench = &result->cases[i];
        double *values = case_values(bench, score);
        precise = case_failed(bench) ||
                  summary_is_precise(values, bench->fork_count,
                                     result->confidence, precision);
        free(values);
    }
    return precise;
}

void analysis_append_setting(char **text, const char *key, json_t *value)
{
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    text_append(text, " ", "%s=%s", key,
                json_is_string(value) ? json_string_value(value) : dumped);
    free(dumped);
}

char *analysis_benchmark_name(const struct bench_case *bench)
{
    char *name = text_copy(bench->workload);
    const char *key;
    json_t *value;
    json_object_foreach (bench->chosen, key, value)
        analysis_append_setting(&name, key, value);
    if (bench->threads > 1)
        text_append(&name, " ", "threads=%" PRId64, bench->threads);
    return name;
}

static json_t *settings_with_threads(const struct bench_case *bench)
{
    json_t *settings = bench->chosen ? json_copy(bench->chosen) : json_object();
    json_object_set_new(settings, "threads", json_integer(bench->threads));
    return settings;
}

/* A key belongs in a variant unless every benchmark of the workload has it,
 * with one value. `common` maps each workload to those keys. */
static void name_variants(struct analysis *analysis)
{
    json_t *common = json_object(), *value;
    const char *key;
    for (size_t i = 0; i < analysis->benchmark_count; i++) {
        const struct bench_case *bench = analysis->benchmarks[i].cases[0]->data;
        json_t *own = settings_with_threads(bench),
               *shared = json_object_get(common, bench->workload);
        void *next;
        if (!shared)
            json_object_set(common, bench->workload, own);
        json_object_foreach_safe (shared, next, key, value) {
            if (!json_equal(value, json_object_get(own, key)))
                json_object_del(shared, key);
        }
        json_decref(own);
    }
    for (size_t i = 0; i < analysis->benchmark_count; i++) {
        struct benchmark_view *benchmark = &analysis->benchmarks[i];
        const struct bench_case *bench = benchmark->cases[0]->data;
        json_t *own = settings_with_threads(bench);
        benchmark->varied = json_object();
        json_object_foreach (own, key, value) {
            if (json_object_get(json_object_get(common, bench->workload), key))
                continue;
            json_object_set(benchmark->varied, key, value);
            analysis_append_setting(&benchmark->variant, key, value);
        }
        if (!benchmark->variant)
            benchmark->variant = text_copy("");
        json_decref(own);
    }
    analysis->several_workloads = json_object_size(common) > 1;
    json_decref(common);
}

static void group_cases(struct analysis *analysis)
{
    size_t *firsts =
        result_first_matches(analysis->result, MATCH_THREADS | MATCH_CHOICES |
                                                   MATCH_SOURCE | MATCH_STAGE);
    for (size_t i = 0; i < analysis->result->case_count; i++) {
        struct case_view *view = &analysis->cases[i];
        if (firsts[i] == i) {
            view->benchmark =
                &analysis->benchmarks[analysis->benchmark_count++];
            view->benchmark->name = analysis_benchmark_name(view->data);
        } else {
            view->benchmark = analysis->cases[firsts[i]].benchmark;
        }
        *APPEND(view->benchmark->cases, view->benchmark->case_count) = view;
    }
    free(firsts);
}

struct answer benchmark_answer(const struct benchmark_view *benchmark,
                               const struct metric *metric)
{
    return answer_of(
        benchmark->data, benchmark->case_count,
        (struct pairing_rules){metric, benchmark->answer.rules.confidence});
}

/* From the clock that a race judged to the terms of the Score. */
static double shown_figure(const struct analysis *analysis,
                           const struct benchmark_view *benchmark,
                           double figure)
{
    if (benchmark->answer.rules.metric != analysis->cost &&
        analysis->cost == metric_named("ns_per_op")) {
        const struct iteration *iteration =
            benchmark_first_iteration(benchmark);
        figure *= iteration_passes(iteration) / (double)iteration->ops;
    }
    if (!analysis->score->higher_is_better)
        return figure;
    return (analysis->cost == metric_named("ns_per_op") ? (double)SECOND_NS
                                                        : 1) /
           figure;
}

static void rank(const struct analysis *analysis,
                 struct benchmark_view *benchmark)
{
    benchmark->data =
        memory_new(benchmark->case_count, sizeof(struct bench_case *));
    for (size_t i = 0; i < benchmark->case_count; i++) {
        benchmark->data[i] = benchmark->cases[i]->data;
        benchmark->rival_count += !case_is_reference(benchmark->data[i]);
    }
    benchmark->answer =
        answer_of(benchmark->data, benchmark->case_count,
                  (struct pairing_rules){analysis->cost, analysis->confidence});
    const struct ranking *ranking = &benchmark->answer.ranking;
    benchmark->ranked_count = ranking->ranked_count;
    benchmark->tied_count = ranking->tied_count;
    for (size_t i = 0; i < benchmark->case_count; i++) {
        double figure = ranking->standings[i].figure;
        benchmark->cases[i]->figure =
            figure > 0 ? shown_figure(analysis, benchmark, figure)
                       : benchmark->cases[i]->score.mean;
        /* A slow round does not stretch all percentiles alike, as it does
         * times. */
        if (analysis->score->topic == TOPIC_REQUESTS)
            benchmark->cases[i]->figure =
                case_geometric_mean(benchmark->data[i], analysis->score);
        benchmark->cases[i]->relative = ranking->standings[i].relative;
        benchmark->cases[i]->interleaved = ranking->standings[i].interleaved;
        benchmark->cases[i]->tied = ranking->standings[i].tied;
        if (ranking->standings[i].best)
            benchmark->best = benchmark->cases[i];
    }
}

double *case_view_dots(const struct analysis *analysis,
                       const struct case_view *view)
{
    const struct benchmark_view *benchmark = view->benchmark;
    const struct standing *standings = benchmark->answer.ranking.standings;
    const struct metric *clock = benchmark->answer.rules.metric;
    if (!case_raced(view->data) || !benchmark->best ||
        analysis->score->topic == TOPIC_REQUESTS)
        return case_values(view->data, analysis->score);
    double *dots = case_values(view->data, clock);
    size_t *next = memory_new(benchmark->case_count, sizeof *next);
    for (size_t i = 0; i < view->data->fork_count; i++) {
        int64_t round = view->data->forks[i].round;
        double log_sum = 0, count = 0;
        for (size_t j = 0; j < benchmark->case_count; j++) {
            const struct bench_case *other = benchmark->data[j];
            while (next[j] < other->fork_count &&
                   other->forks[next[j]].round < round)
                next[j]++;
            double slowness =
                next[j] < other->fork_count &&
                        other->forks[next[j]].round == round
                    ? log(metric_value(clock, &other->forks[next[j]]) /
                          standings[j].figure)
                    : NAN;
            log_sum += isfinite(slowness) ? slowness : 0;
            count += isfinite(slowness);
        }
        dots[i] =
            shown_figure(analysis, benchmark, dots[i] / exp(log_sum / count));
    }
    free(next);
    return dots;
}

static void find_scaling(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    size_t *firsts = result_first_matches(result, MATCH_LABEL | MATCH_SOURCE);
    /* For each set of matching cases, the one that had a single thread. */
    const struct bench_case **singles =
        memory_new(result->case_count, sizeof(struct bench_case *));
    for (size_t i = 0; i < result->case_count; i++) {
        const struct bench_case *bench = &result->cases[i];
        if (bench->status == STATUS_OK && bench->threads <= 1)
            singles[firsts[i]] = bench;
    }
    for (size_t i = 0; i < result->case_count; i++) {
        const struct bench_case *bench = &result->cases[i];
        const struct bench_case *single = singles[firsts[i]];
        if (bench->status == STATUS_OK && bench->threads > 1 && single)
            analysis->cases[i].scaling = ratio_of_cases(
                single, bench, metric_named("ns_per_op"), analysis->confidence);
    }
    free(singles);
    free(firsts);
}

void analysis_init(struct analysis *analysis, const struct result *result)
{
    struct criterion judged = criterion_judged(result),
                     time = criterion_named(result, "time");
    bool raced = false;
    for (size_t i = 0; i < result->case_count; i++)
        raced |= case_raced(&result->cases[i]);
    const struct metric *score =
        raced && !judged.shown->higher_is_better ? judged.cost : judged.shown;
    *analysis = (struct analysis){
        .result = result,
        .confidence = analysis_confidence(result),
        .score = score,
        .raced = raced,
        .judged = judged,
        .time = time.shown->higher_is_better ? time.cost : time.shown,
        .cost = judged.cost,
        .cases = memory_new(result->case_count, sizeof *analysis->cases),
        .benchmarks =
            memory_new(result->case_count, sizeof *analysis->benchmarks),
    };
    for (size_t i = 0; i < result->case_count; i++) {
        const struct bench_case *bench = &result->cases[i];
        analysis->cases[i] = (struct case_view){
            .data = bench,
            .score = bench->status == STATUS_OK
                         ? summary_of_case(bench, score, analysis->confidence)
                         : summary_of(NULL, 0, result->confidence),
            .relative = no_ratio,
            .scaling = no_ratio,
        };
    }
    group_cases(analysis);
    name_variants(analysis);
    for (size_t i = 0; i < analysis->benchmark_count; i++)
        rank(analysis, &analysis->benchmarks[i]);
    find_scaling(analysis);
}

const struct iteration *
benchmark_first_iteration(const struct benchmark_view *benchmark)
{
    for (size_t i = 0; i < benchmark->case_count; i++) {
        const struct bench_case *bench = benchmark->cases[i]->data;
        if (bench->status == STATUS_OK && case_first_fork(bench))
            return fork_first_measured(case_first_fork(bench));
    }
    return NULL;
}

/* The parts of a table, from the top. */
enum group { GROUP_RANKED, GROUP_WITHOUT_RATIO, GROUP_REFERENCE, GROUP_FAILED };

static enum group group_of(const struct case_view *view)
{
    if (view->data->status != STATUS_OK)
        return GROUP_FAILED;
    if (case_is_reference(view->data))
        return GROUP_REFERENCE;
    return isfinite(view->relative.value) ? GROUP_RANKED : GROUP_WITHOUT_RATIO;
}

static int compare_standing(const void *left, const void *right)
{
    const struct case_view *a = *(struct case_view *const *)left;
    const struct case_view *b = *(struct case_view *const *)right;
    if (group_of(a) != group_of(b))
        return ORDER(group_of(a), group_of(b));
    if (group_of(a) == GROUP_RANKED && a->relative.value != b->relative.value)
        return ORDER(a->relative.value, b->relative.value);
    return ORDER(a, b);
}

struct case_view **benchmark_by_standing(const struct benchmark_view *benchmark)
{
    struct case_view **order =
        memory_new(benchmark->case_count, sizeof(struct case_view *));
    for (size_t i = 0; i < benchmark->case_count; i++)
        order[i] = benchmark->cases[i];
    qsort(order, benchmark->case_count, sizeof(struct case_view *),
          compare_standing);
    return order;
}

void analysis_release(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->benchmark_count; i++) {
        free(analysis->benchmarks[i].name);
        free(analysis->benchmarks[i].variant);
        json_decref(analysis->benchmarks[i].varied);
        free(analysis->benchmarks[i].cases);
        free(analysis->benchmarks[i].data);
        free(analysis->benchmarks[i].answer.ranking.standings);
    }
    free(analysis->benchmarks);
    free(analysis->cases);
}
