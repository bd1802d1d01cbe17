#include "harness/analysis/scorecard.h"

#include <math.h>

#include "harness/base/text.h"

bool scorecard_applies(const struct analysis *analysis)
{
    if (!analysis->several_workloads || analysis->result->source_count > 0 ||
        !text_equal(analysis->result->command, "run"))
        return false;
    const struct benchmark *first = &analysis->benchmarks[0];
    for (size_t i = 0; i < analysis->benchmark_count; i++) {
        const struct benchmark *benchmark = &analysis->benchmarks[i];
        if (benchmark->case_count != first->case_count)
            return false;
        for (size_t j = 0; j < first->case_count; j++)
            if (!text_equal(benchmark->cases[j]->data->allocator.label,
                            first->cases[j]->data->allocator.label))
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
    entry->label = analysis->benchmarks[0].cases[index]->data->allocator.label;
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

/* A case whose time in each round is the allocator's geometric mean over the
 * suite, so that the ordinary ranking can tell a lead from a tie. */
static void fill_overall_case(struct bench_case *overall,
                              const struct scorecard *card,
                              const struct analysis *analysis,
                              const struct metric *metric, size_t index)
{
    enum { RESOLUTION = 1000 };
    shape_init(&case_shape, overall);
    overall->allocator.name =
        text_copy(analysis->benchmarks[0].cases[index]->data->allocator.name);
    overall->status =
        card->entries[index].missing ? STATUS_INTERRUPTED : STATUS_OK;
    for (size_t round = 0; overall->status == STATUS_OK; round++) {
        double log_sum = 0;
        for (size_t i = 0; i < card->benchmark_count; i++) {
            const struct bench_case *bench =
                analysis->benchmarks[i].cases[index]->data;
            log_sum += round < bench->fork_count
                           ? log(metric_value(metric, &bench->forks[round]))
                           : NAN;
        }
        if (!isfinite(log_sum))
            return;
        struct fork *fork =
            APPEND_SHAPED(fork_shape, overall->forks, overall->fork_count);
        fork->round = (int64_t)round;
        APPEND_SHAPED(iteration_shape, fork->iterations, fork->iteration_count)
            ->wall_ns = llround(fmin(
            RESOLUTION * exp(log_sum / (double)card->benchmark_count), 1e18));
    }
}

static void rank_overall(struct scorecard *card,
                         const struct analysis *analysis,
                         const struct metric *metric)
{
    struct bench_case *cases = memory_new(card->entry_count, sizeof *cases);
    const struct bench_case **pointers =
        memory_new(card->entry_count, sizeof(struct bench_case *));
    for (size_t i = 0; i < card->entry_count; i++) {
        fill_overall_case(&cases[i], card, analysis, metric, i);
        pointers[i] = &cases[i];
    }
    struct ranking ranking =
        ranking_of(pointers, card->entry_count, metric_named("wall_ns"),
                   analysis->confidence);
    card->ranked_count = ranking.ranked_count;
    card->tied_count = ranking.tied_count;
    for (size_t i = 0; i < card->entry_count; i++) {
        card->entries[i].overall = ranking.standings[i];
        shape_release(&case_shape, &cases[i]);
    }
    free(ranking.standings);
    free(pointers);
    free(cases);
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
        card->rankings[i] = benchmark_rank(&analysis->benchmarks[i], metric,
                                           analysis->confidence);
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
