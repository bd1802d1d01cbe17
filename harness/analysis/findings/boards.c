#include "harness/analysis/findings/boards.h"

#include <math.h>

#include "harness/analysis/figures.h"
#include "harness/analysis/scorecard.h"
#include "harness/model/match.h"

/* The benchmarks of one board. */
struct work {
    const struct benchmark_view **items;
    size_t count;
};

static struct work work_of(const struct analysis *analysis, size_t source)
{
    struct work work = {0};
    for (size_t i = 0; i < analysis->benchmark_count; i++)
        if (analysis->benchmarks[i].data[0]->source == (int64_t)source)
            *APPEND(work.items, work.count) = &analysis->benchmarks[i];
    return work;
}

static const struct bench_case *
any_measured(const struct benchmark_view *benchmark)
{
    for (size_t i = 0; i < benchmark->case_count; i++)
        if (case_is_ranked(benchmark->data[i]))
            return benchmark->data[i];
    return NULL;
}

static bool has_other_input(const struct bench_case *a,
                            const struct bench_case *b, const char *name)
{
    json_t *one = json_object_get(a->inputs, name),
           *other = json_object_get(b->inputs, name);
    return one && other && !json_equal(one, other);
}

/* A program may be built anew for each board, but must read the same data. */
static bool is_same_work(const struct benchmark_view *one,
                         const struct benchmark_view *other)
{
    const struct bench_case *a = any_measured(one), *b = any_measured(other);
    if (case_compare(one->data[0], other->data[0],
                     MATCH_THREADS | MATCH_REVISION) != 0)
        return false;
    return !a || !b ||
           (text_equal(case_first_fork(a)->checksum,
                       case_first_fork(b)->checksum) &&
            !has_other_input(a, b, "input") && !has_other_input(a, b, "trace"));
}

/* The first of `work` that `other` lacks, or NULL. */
static const struct benchmark_view *find_unmatched(struct work work,
                                                   struct work other)
{
    for (size_t i = 0; i < work.count; i++) {
        bool found = false;
        for (size_t j = 0; !found && j < other.count; j++)
            found = is_same_work(work.items[i], other.items[j]);
        if (!found)
            return work.items[i];
    }
    return NULL;
}

static char *check_work(const struct result *result, const struct work *works)
{
    for (size_t i = 0; i < result->case_count; i++)
        if (result->cases[i].stage != STAGE_NONE || result->cases[i].diagnosis)
            return text_format("%s is no result of run or exec",
                               result->sources[result->cases[i].source].file);
    for (size_t i = 1; i < result->source_count; i++) {
        for (size_t side = 0; side < 2; side++) {
            size_t has = side ? i : 0, lacks = side ? 0 : i;
            const struct benchmark_view *odd =
                find_unmatched(works[has], works[lacks]);
            if (odd)
                return text_format(
                    "%s ran %s, and %s did not do that same work. Give every "
                    "board the same size and --seed",
                    result->sources[has].file, odd->name,
                    result->sources[lacks].file);
        }
    }
    return NULL;
}

/* NULL unless it is ranked. */
static const struct bench_case *case_of(const struct benchmark_view *benchmark,
                                        const char *label)
{
    for (size_t i = 0; i < benchmark->case_count; i++)
        if (case_is_ranked(benchmark->data[i]) &&
            text_equal(benchmark->data[i]->label, label))
            return benchmark->data[i];
    return NULL;
}

static bool is_warm(const struct bench_case *bench)
{
    return case_first_fork(bench)->iterations->warmup;
}

static bool is_alike(const struct bench_case *a, const struct bench_case *b)
{
    return a && b && text_equal(a->allocator.name, b->allocator.name) &&
           is_warm(a) == is_warm(b) &&
           json_equal(a->allocator.settings, b->allocator.settings);
}

static bool is_shared(const struct work *works, size_t count, const char *label)
{
    for (size_t i = 0; i < works->count; i++)
        for (const struct work *work = works; work < END_OF(works, count);
             work++)
            for (size_t j = 0; j < work->count; j++)
                if (is_same_work(works->items[i], work->items[j]) &&
                    !is_alike(case_of(works->items[i], label),
                              case_of(work->items[j], label)))
                    return false;
    return true;
}

/* A geometric mean for each round in which every case ran. The cases of one
 * round met the same noise, so they count as one sample. */
static struct samples round_means(struct work work, const struct words *labels,
                                  const struct metric *metric)
{
    struct samples means = {0};
    for (size_t round = 0;; round++) {
        double log_sum = 0;
        for (size_t i = 0; i < work.count * labels->count; i++) {
            const struct bench_case *bench =
                case_of(work.items[i / labels->count],
                        labels->items[i % labels->count]);
            if (!bench || round >= bench->fork_count)
                return means;
            log_sum += log(metric_value(metric, &bench->forks[round]));
        }
        samples_add(&means, (int64_t)round,
                    exp(log_sum / (double)(work.count * labels->count)));
    }
}

static double geometric_mean(struct samples samples)
{
    double log_sum = 0;
    for (size_t i = 0; i < samples.count; i++)
        log_sum += log(samples.items[i].value);
    return exp(log_sum / (double)samples.count);
}

static void find_leaders(struct words *leaders, struct work work,
                         const struct analysis *analysis)
{
    const struct benchmark_view *first = work.items[0];
    struct entrant *entrants = memory_new(first->case_count, sizeof *entrants);
    for (size_t i = 0; i < first->case_count; i++) {
        char *label = first->data[i]->label;
        entrants[i].samples =
            round_means(work, &(struct words){&label, 1}, analysis->cost);
        /* Later rounds of a race were run because of how the earlier ones went.
         */
        if (case_raced(first->data[i]))
            entrants[i].samples.count =
                LESSER(entrants[i].samples.count, (size_t)SCREEN_ROUNDS);
        entrants[i].entry =
            entrants[i].samples.count > 0 ? ENTRY_RANKED : ENTRY_ABSENT;
    }
    struct ranking ranking =
        ranking_of(entrants, first->case_count, analysis->confidence);
    for (size_t i = 0; i < first->case_count; i++)
        if (work.count == 1 ? first->cases[i]->tied : ranking.standings[i].tied)
            words_add(leaders, "%s", first->data[i]->label);
    free(ranking.standings);
    entrants_free(entrants, first->case_count);
}

static void score_all(struct boards *boards, const struct work *works,
                      const struct analysis *analysis)
{
    boards->count = analysis->result->source_count;
    boards->items = memory_new(boards->count, sizeof *boards->items);
    struct samples first =
        round_means(works[0], &boards->allocators, analysis->cost);
    for (size_t i = 0; i < boards->count; i++) {
        struct samples costs =
            round_means(works[i], &boards->allocators, analysis->cost);
        struct samples scores =
            round_means(works[i], &boards->allocators, analysis->score);
        boards->items[i].score = geometric_mean(scores);
        boards->items[i].ratio =
            i == 0 ? (struct ratio){1, NAN, NAN, 0}
                   : ratio_unpaired(costs, first, analysis->confidence);
        find_leaders(&boards->items[i].leaders, works[i], analysis);
        samples_release(&costs);
        samples_release(&scores);
    }
    samples_release(&first);
}

void boards_init(struct boards *boards, const struct analysis *analysis)
{
    size_t count = analysis->result->source_count;
    struct work *works = memory_new(count, sizeof *works);
    for (size_t i = 0; i < count; i++)
        works[i] = work_of(analysis, i);
    *boards = (struct boards){.benchmark_count = works->count,
                              .refusal = check_work(analysis->result, works)};
    for (size_t i = 0; !boards->refusal && works->count > 0 &&
                       i < works->items[0]->case_count;
         i++) {
        const char *label = works->items[0]->data[i]->label;
        if (is_shared(works, count, label))
            words_add(&boards->allocators, "%s", label);
    }
    if (!boards->refusal && boards->allocators.count == 0)
        boards->refusal = text_copy("no allocator completed the work on all of "
                                    "them with the same settings and warm-up");
    if (!boards->refusal)
        score_all(boards, works, analysis);
    for (size_t i = 0; i < count; i++)
        free(works[i].items);
    free(works);
}

void boards_release(struct boards *boards)
{
    for (size_t i = 0; i < boards->count; i++)
        words_free(&boards->items[i].leaders);
    free(boards->items);
    words_free(&boards->allocators);
    free(boards->refusal);
}
