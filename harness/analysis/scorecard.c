#include "harness/analysis/scorecard.h"

#include <math.h>

#include "harness/base/text.h"

bool scorecard_applies(const struct analysis *analysis)
{
    if (!analysis->several_workloads || analysis->result->source_count > 0)
        return false;
    const struct benchmark_view *first = &analysis->benchmarks[0];
    for (size_t i = 0; i < analysis->benchmark_count; i++) {
        const struct benchmark_view *benchmark = &analysis->benchmarks[i];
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
    return rivals > 1;
}

static void fill_entry(struct scorecard *card, const struct analysis *analysis,
                       size_t index)
{
    struct scorecard_entry *entry = &card->entries[index];
    entry->label = analysis->benchmarks[0].cases[index]->data->label;
    double log_sum = 0;
    for (size_t i = 0; i < card->benchmark_count; i++) {
        double ratio = card->rankings[i].standings[index].relative.value;
        entry->missing += isfinite(ratio) ? 0 : 1;
        log_sum += log(ratio);
        if (ratio > entry->worst) {
            entry->worst = ratio;
            entry->worst_benchmark = &analysis->benchmarks[i];
        }
    }
    entry->geometric_mean = exp(log_sum / (double)card->benchmark_count);
}

/* An allocator's geometric mean over the suite, in each round that it finished
 * every benchmark. Ranking these tells a lead from a tie. */
static struct samples suite_means(const struct analysis *analysis,
                                  const struct metric *metric, size_t index)
{
    struct samples means = {0};
    /* Later rounds of a race were run because of how the earlier ones went. */
    size_t rounds = analysis->raced ? SCORECARD_ROUNDS : SIZE_MAX;
    for (size_t round = 0; round < rounds; round++) {
        double log_sum = 0;
        for (size_t i = 0; i < analysis->benchmark_count; i++) {
            const struct bench_case *bench =
                analysis->benchmarks[i].cases[index]->data;
            if (round >= bench->fork_count)
                return means;
            log_sum += log(metric_value(metric, &bench->forks[round]));
        }
        if (!isfinite(log_sum))
            return means;
        samples_add(&means, (int64_t)round,
                    exp(log_sum / (double)analysis->benchmark_count));
    }
    return means;
}

static void rank_overall(struct scorecard *card,
                         const struct analysis *analysis,
                         const struct metric *metric)
{
    struct entrant *entrants = memory_new(card->entry_count, sizeof *entrants);
    for (size_t i = 0; i < card->entry_count; i++) {
        if (card->entries[i].missing)
            continue;
        entrants[i].samples = suite_means(analysis, metric, i);
        bool is_reference =
            case_is_reference(analysis->benchmarks[0].cases[i]->data);
        entrants[i].entry = is_reference ? ENTRY_UNRANKED : ENTRY_RANKED;
    }
    struct ranking ranking =
        ranking_of(entrants, card->entry_count, analysis->confidence);
    card->ranked_count = ranking.ranked_count;
    card->tied_count = ranking.tied_count;
    for (size_t i = 0; i < card->entry_count; i++)
        card->entries[i].overall = ranking.standings[i];
    free(ranking.standings);
    entrants_free(entrants, card->entry_count);
}

/* By time, a benchmark has been ranked already, as its schedule allows. */
static struct ranking rank_benchmark(const struct analysis *analysis,
                                     const struct benchmark_view *benchmark,
                                     const struct metric *metric)
{
    if (metric != analysis->cost)
        return benchmark_rank(benchmark, metric, analysis->confidence);
    struct ranking copy = benchmark->answer.ranking;
    copy.standings = memory_new(benchmark->case_count, sizeof *copy.standings);
    for (size_t i = 0; i < benchmark->case_count; i++)
        copy.standings[i] = benchmark->answer.ranking.standings[i];
    return copy;
}

void scorecard_init(struct scorecard *card, const struct analysis *analysis,
                    const struct metric *metric)
{
    size_t entry_count = analysis->benchmarks[0].case_count;
    *card = (struct scorecard){
        .entries = memory_new(entry_count, sizeof *card->entries),
        .entry_count = entry_count,
        .rankings =
            memory_new(analysis->benchmark_count, sizeof *card->rankings),
        .benchmark_count = analysis->benchmark_count,
    };
    for (size_t i = 0; i < card->benchmark_count; i++)
        card->rankings[i] =
            rank_benchmark(analysis, &analysis->benchmarks[i], metric);
    for (size_t i = 0; i < entry_count; i++)
        fill_entry(card, analysis, i);
    rank_overall(card, analysis, metric);
}

void scorecard_release(struct scorecard *card)
{
    for (size_t i = 0; i < card->benchmark_count; i++)
        free(card->rankings[i].standings);
    free(card->rankings);
    free(card->entries);
}
