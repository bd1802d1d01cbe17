#include "harness/analysis/choice.h"

/* Whether it leads, and the table shows no other to be able to beat it by more
 * than the margin. */
static bool is_close(const struct benchmark_view *benchmark, size_t position)
{
    const struct case_view *own = benchmark->cases[position];
    bool close = own->tied;
    for (size_t i = 0; i < benchmark->case_count; i++)
        close &=
            i == position || !benchmark->cases[i]->tied ||
            (own == benchmark->best ? 1 / benchmark->cases[i]->relative.low
                                    : own->relative.high) <= 1 + CLOSE_MARGIN;
    return close;
}

/* Takes the close leader that needs the least of a metric, if it is shown to
 * need notably less than the one chosen or, being that one, than the next. */
static bool break_tie(struct choice *choice,
                      const struct benchmark_view *benchmark, const char *name,
                      double notable_ratio)
{
    const struct metric *metric = metric_named(name);
    struct answer answer = benchmark_answer(benchmark, metric);
    const struct standing *standings = answer.ranking.standings;
    size_t least = choice->chosen, next = least;
    for (size_t i = 0; i < benchmark->case_count; i++)
        if (standings[i].relative.value < standings[least].relative.value &&
            is_close(benchmark, i))
            least = i;
    for (size_t i = 0; least == choice->chosen && i < benchmark->case_count;
         i++)
        if (benchmark->cases[i]->tied && i != least &&
            (next == least ||
             standings[i].relative.value < standings[next].relative.value))
            next = i;
    /* A change from today's must gain something. */
    size_t usual = benchmark->answer.usual;
    bool gains =
        usual == benchmark->case_count || usual == least ||
        !case_is_in_use(benchmark->data[usual]) ||
        answer_ratio(&answer, benchmark->data, least, usual).high <
            notable_ratio ||
        answer_ratio(&benchmark->answer, benchmark->data, least, usual).high <
            1;
    bool decides = metric != benchmark->answer.rules.metric && least != next &&
                   gains && is_close(benchmark, least) &&
                   answer_ratio(&answer, benchmark->data, least, next).high <
                       notable_ratio;
    if (decides)
        *choice = (struct choice){GROUNDS_TIEBREAK, least, next, metric};
    free(answer.ranking.standings);
    return decides;
}

struct choice choice_of(const struct benchmark_view *benchmark)
{
    const struct answer *answer = &benchmark->answer;
    size_t usual = answer->usual;
    bool has_usual = usual < benchmark->case_count,
         has_today = has_usual && case_is_in_use(benchmark->data[usual]);
    struct choice choice = {GROUNDS_NONE, answer->best, answer->quoted};
    if (answer->verdict == ANSWER_FASTEST ||
        (has_today && !benchmark->cases[usual]->tied))
        choice.grounds = GROUNDS_AHEAD;
    else if (has_today && is_close(benchmark, usual))
        choice = (struct choice){GROUNDS_CLOSE, usual, answer->next};
    else if (!has_today && is_close(benchmark, answer->best))
        choice.grounds = GROUNDS_CLOSE;
    if (benchmark->tied_count > 1 &&
        !(case_is_server(benchmark->data[0]) &&
          turns_can_judge(answer->rules.metric) &&
          break_tie(&choice, benchmark, "cpu_ns", 0.98)))
        break_tie(&choice, benchmark, "peak_rss_bytes", 0.95);
    if (has_today && choice.chosen != usual)
        choice.against = usual;
    return choice;
}
