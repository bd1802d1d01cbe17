#include "harness/analysis/scorecard.h"

#include <math.h>

#include "harness/base/text.h"

const char *scorecard_needed_library(const struct benchmark_view *benchmark)
{
    for (size_t i = 0; i < benchmark->case_count; i++)
        if (benchmark->data[i]->needs_library)
            return benchmark->data[i]->needs_library;
    return NULL;
}

bool scorecard_applies(const struct analysis *analysis)
{
    if (!analysis->several_workloads || analysis->result->source_count > 0)
        return false;
    const struct benchmark_view *first = &analysis->benchmarks[0];
    bool any_counts = false;
    for (size_t i = 0; i < analysis->benchmark_count; i++) {
        const struct benchmark_view *benchmark = &analysis->benchmarks[i];
        any_counts |= !scorecard_needed_library(benchmark);
        if (benchmark->case_count != first->case_count)
            return false;
        for (size_t j = 0; j < first->case_count; j++)
            if (!text_equal(benchmark->cases[j]->data->label,
                            first->cases[j]->data->label))
                return false;
    }
    size_t rivals = 0;
    for (size_t i = 0; i < first->case_count; i++)
        rivals += !case_is_reference(first->cases[i]->data);
    return any_counts && rivals > 1;
}

static void fill_entry(struct scorecard *card, const struct analysis *analysis,
                       size_t index)
{
    struct scorecard_entry *entry = &card->entries[index];
    entry->label = analysis->benchmarks[0].cases[index]->data->label;
    double log_sum = 0;
    for (size_t i = 0; i < card->benchmark_count; i++) {
        double ratio = card->answers[i].ranking.standings[index].relative.value;
        entry->missing += isfinite(ratio) ? 0 : 1;
        log_sum += log(ratio);
        if (ratio > entry->worst) {
            entry->worst = ratio;
            entry->worst_benchmark = card->benchmarks[i];
        }
    }
    entry->geometric_mean = exp(log_sum / (double)card->benchmark_count);
}

/* An allocator's geometric mean over the suite, in each round that it finished
 * every benchmark. Ranking these tells a lead from a tie. */
static struct samples suite_means(const struct scorecard *card,
                                  const struct metric *metric, size_t index)
{
    struct samples means = {0};
    for (size_t round = 0;; round++) {
        double log_sum = 0;
        for (size_t i = 0; i < card->benchmark_count; i++) {
            const struct bench_case *bench = card->benchmarks[i]->data[index];
            if (round >= bench->fork_count)
                return means;
            log_sum += log(metric_value(metric, &bench->forks[round]));
        }
        if (!isfinite(log_sum))
            return means;
        samples_add(&means, (int64_t)round,
                    exp(log_sum / (double)card->benchmark_count));
    }
}

/* The geometric mean, over a raced suite, of the ratios of two entries. */
static struct ratio scorecard_ratio(const struct scorecard *card, size_t top,
                                    size_t bottom)
{
    const struct analysis *analysis = card->analysis;
    if (top == bottom)
        return (struct ratio){1, 1, 1, 0};
    /* Benchmarks ran for different lengths, but their errors are independent.
     */
    struct gap *gaps = memory_new(card->benchmark_count, sizeof *gaps);
    for (size_t i = 0; i < card->benchmark_count; i++)
        gaps[i] = pairing_of(card->benchmarks[i]->data[top],
                             card->benchmarks[i]->data[bottom],
                             &card->answers[i].rules)
                      .gap;
    struct gap mean = race_mean_gap(gaps, card->benchmark_count);
    free(gaps);
    return race_interval(mean, analysis->confidence);
}

static bool is_ranked(const struct scorecard *card, size_t index)
{
    return !card->entries[index].missing &&
           !case_is_reference(card->analysis->benchmarks->data[index]);
}

static struct ranking rank_raced(const struct scorecard *card)
{
    struct ranking ranking = {
        memory_new(card->entry_count, sizeof *ranking.standings)};
    size_t best = card->entry_count;
    for (size_t i = 0; i < card->entry_count; i++)
        if (is_ranked(card, i) && (best == card->entry_count ||
                                   scorecard_ratio(card, i, best).value < 1))
            best = i;
    for (size_t i = 0; i < card->entry_count; i++) {
        struct standing *overall = &ranking.standings[i];
        overall->relative =
            best < card->entry_count && !card->entries[i].missing
                ? scorecard_ratio(card, i, best)
                : (struct ratio){NAN, NAN, NAN, 0};
        overall->best = i == best;
        overall->tied = is_ranked(card, i) && !(overall->relative.low > 1);
        ranking.ranked_count += is_ranked(card, i);
        ranking.tied_count += overall->tied;
    }
    return ranking;
}

static struct ranking rank_overall(const struct scorecard *card,
                                   const struct analysis *analysis,
                                   const struct metric *metric)
{
    struct entrant *entrants = memory_new(card->entry_count, sizeof *entrants);
    for (size_t i = 0; i < card->entry_count; i++) {
        if (card->entries[i].missing)
            continue;
        entrants[i].samples = suite_means(card, metric, i);
        bool is_reference =
            case_is_reference(analysis->benchmarks[0].cases[i]->data);
        entrants[i].entry = is_reference ? ENTRY_UNRANKED : ENTRY_RANKED;
    }
    struct ranking ranking =
        ranking_of(entrants, card->entry_count, analysis->confidence);
    entrants_free(entrants, card->entry_count);
    return ranking;
}

void scorecard_init(struct scorecard *card, const struct analysis *analysis,
                    const struct metric *metric)
{
    size_t entry_count = analysis->benchmarks[0].case_count;
    *card = (struct scorecard){
        .entries = memory_new(entry_count, sizeof *card->entries),
        .entry_count = entry_count,
        .analysis = analysis,
        .metric = metric,
        .answers = memory_new(analysis->benchmark_count, sizeof *card->answers),
        .benchmarks = memory_new(analysis->benchmark_count,
                                 sizeof(const struct benchmark_view *)),
    };
    for (size_t i = 0; i < analysis->benchmark_count; i++) {
        const struct benchmark_view *benchmark = &analysis->benchmarks[i];
        if (scorecard_needed_library(benchmark))
            continue;
        card->benchmarks[card->benchmark_count] = benchmark;
        card->answers[card->benchmark_count++] =
            benchmark_answer(benchmark, metric);
    }
    for (size_t i = 0; i < entry_count; i++)
        fill_entry(card, analysis, i);
    card->overall.ranking = analysis->raced
                                ? rank_raced(card)
                                : rank_overall(card, analysis, metric);
    answer_conclude(&card->overall, card->benchmarks[0]->data, entry_count);
}

void scorecard_release(struct scorecard *card)
{
    for (size_t i = 0; i < card->benchmark_count; i++)
        free(card->answers[i].ranking.standings);
    free(card->answers);
    free(card->benchmarks);
    free(card->overall.ranking.standings);
    free(card->entries);
}
