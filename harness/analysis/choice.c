#include "harness/analysis/choice.h"

/* The leader that needs the least of a metric, if it is shown to need notably
 * less than `usual` or, being that one, than the next. */
static bool break_tie(struct choice *choice,
                      const struct benchmark_view *benchmark, const char *name,
                      double notable_ratio)
{
    const struct metric *metric = metric_named(name);
    struct answer answer = benchmark_answer(benchmark, metric);
    const struct standing *standings = answer.ranking.standings;
    size_t usual = choice->chosen, least = usual, next = usual;
    for (size_t i = 0; i < benchmark->case_count; i++)
        if (benchmark->cases[i]->tied &&
            standings[i].relative.value < standings[least].relative.value)
            least = i;
    for (size_t i = 0; least == usual && i < benchmark->case_count; i++)
        if (benchmark->cases[i]->tied && i != least &&
            (next == least ||
             standings[i].relative.value < standings[next].relative.value))
            next = i;
    bool decides = metric != benchmark->answer.rules.metric &&
                   answer_ratio(&answer, benchmark->data, least, next).high <
                       notable_ratio;
    if (decides) {
        choice->chosen = least;
        choice->tiebreak = metric;
    }
    free(answer.ranking.standings);
    return decides;
}

struct choice choice_of(const struct benchmark_view *benchmark)
{
    struct choice choice = {0};
    for (size_t i = benchmark->case_count; i-- > 0;) {
        if (benchmark->cases[i] == benchmark->best)
            choice.chosen = i;
        if (benchmark->data[i]->in_use == MAYBE_YES &&
            case_is_ranked(benchmark->data[i])) {
            choice.against = i;
            choice.is_against_today = true;
        }
    }
    if (choice.is_against_today && benchmark->cases[choice.against]->tied)
        choice.chosen = choice.against;
    if (benchmark->tied_count > 1 &&
        !(case_is_server(benchmark->data[0]) &&
          break_tie(&choice, benchmark, "cpu_ns", 0.98)))
        break_tie(&choice, benchmark, "peak_rss_bytes", 0.95);
    if (choice.is_against_today)
        return choice;
    struct case_view **order = benchmark_by_standing(benchmark);
    while (benchmark->cases[choice.against] !=
           order[order[0] == benchmark->cases[choice.chosen]])
        choice.against++;
    free(order);
    return choice;
}
