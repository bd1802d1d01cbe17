#include "harness/tune/yardstick.h"

/* Of the time allowed, after which no fork starts. */
#define END_SHARE 0.93

enum { CURVE_ROUNDS = 3 };

static const double curve_multiples[] = {1.5, 2, 3, 4, 5};

static struct candidate *fastest_untuned_malloc(const struct tuner *tuner)
{
    struct candidate *best = NULL;
    for (size_t i = 0; i < tuner->candidate_count; i++) {
        struct candidate *candidate = tuner->candidates[i];
        const struct spec *spec = &candidate->contender->allocator->spec;
        bool untuned =
            text_equal(spec->text, candidate->base->allocator->spec.unlabelled);
        if (tuner_case(tuner, candidate)->status != STATUS_OK ||
            spec->known->backend->collects || !untuned)
            continue;
        if (!best || tuner_median_cost(tuner, candidate) <
                         tuner_median_cost(tuner, best))
            best = candidate;
    }
    return best;
}

/* Of the mallocs asked for or, if there are none, of the usual ones. */
static struct candidate *fastest_malloc(struct tuner *tuner)
{
    struct candidate *best = fastest_untuned_malloc(tuner);
    if (best)
        return best;
    for (size_t i = 0; catalog[i]; i++)
        if (catalog[i]->tunables && tuner_has_time(tuner, END_SHARE))
            tuner_try(tuner, NULL, catalog[i]->name);
    return fastest_untuned_malloc(tuner);
}

void tune_compare_with_malloc(struct tuner *tuner)
{
    const struct candidate *yardstick =
        tuner->collector ? fastest_malloc(tuner) : NULL;
    if (!yardstick)
        return;
    size_t group[COUNT_OF(curve_multiples) + 1] = {yardstick->index}, count = 1;
    tuner->session->result->tuning->best_malloc =
        text_copy(yardstick->contender->label);
    for (size_t i = 0;
         i < COUNT_OF(curve_multiples) && tuner_has_time(tuner, END_SHARE);
         i++) {
        if (curve_multiples[i] * (double)tuner->benchmark->live_bytes >
            (double)tuner->session->settings->memory_limit_bytes / 2)
            break;
        const struct candidate *sized = tuner_try(
            tuner, tuner->collector,
            brief_format(":" HEAP_KEY "=%gx", curve_multiples[i]).text);
        if (sized)
            group[count++] = sized->index;
    }
    if (count > 1)
        rounds_run(tuner->session,
                   &(struct question){group, count, CURVE_ROUNDS,
                                      tuner_limit_ns(tuner, END_SHARE),
                                      .rounds = 1});
}
