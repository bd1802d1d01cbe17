#include "harness/tune/explore.h"

#include <math.h>

#include "harness/analysis/findings/curves.h"
#include "harness/curve/least_heap.h"
#include "harness/model/machine/machine.h"
#include "harness/model/metric.h"
#include "harness/run/setting_search.h"

/* Shares of the time allowed, by which each step must have ended. */
#define PROMISING_SHARE 0.3
#define EXPLORE_SHARE 0.45

enum { SLOW_PROBE_FACTOR = 6, MOST_USEFUL_MULTIPLE = 32 };

static bool is_ok(const struct tuner *tuner, const struct candidate *candidate)
{
    return candidate && tuner_case(tuner, candidate)->status == STATUS_OK;
}

static const struct heap_tuning *tuning_of(const struct contender *contender)
{
    return contender->allocator->spec.known->backend->tuning;
}

/* A real program's needs are unknown, so its heap is not capped if the
 * collector can do without. */
static struct candidate *try_heap(struct tuner *tuner,
                                  const struct contender *base,
                                  double heap_bytes, const char *more)
{
    const char *key =
        tuner->benchmark->live_bytes || !tuning_of(base)->initial_heap_key
            ? HEAP_KEY
            : tuning_of(base)->initial_heap_key;
    struct brief size = units_exact_bytes((uint64_t)tuner_in_steps(heap_bytes));
    return tuner_try(tuner, base,
                     brief_format(":%s=%s%s", key, size.text, more).text);
}

/* Those of the switches that `base` leaves open and its library accepts. */
static void list_switches(struct words *switches, struct tuner *tuner,
                          const struct contender *base)
{
    const struct run_settings *settings = tuner->session->settings;
    int cpus =
        settings->pinned ? CPU_COUNT(&settings->cpus) : machine_usable_cpus();
    struct words all = {0};
    if (tuning_of(base)->list_switches)
        tuning_of(base)->list_switches(&all, cpus);
    for (size_t i = 0; i < all.count; i++) {
        struct error refused;
        char *spec =
            text_format("%s%s", base->allocator->spec.unlabelled, all.items[i]);
        struct contender *contender = tuner->session->lab->open_contender(
            spec, base->program, settings, &refused);
        /* Only a run shows whether a program takes it up. */
        if (contender && (!base->program ||
                          is_ok(tuner, tuner_try(tuner, base, all.items[i]))))
            words_add(switches, "%s", all.items[i]);
        contender_free(contender);
        free(spec);
    }
    words_free(&all);
}

static struct brief combination(const struct words *switches, unsigned bits)
{
    struct brief keys = {""};
    for (size_t i = 0; i < switches->count; i++)
        if (bits >> i & 1)
            keys = brief_format("%s%s", keys.text, switches->items[i]);
    return keys;
}

/* The largest heap whose process stays within the budget. */
static double fit_heap(struct tuner *tuner, const struct contender *base,
                       const char *keys, double most_bytes)
{
    enum { ATTEMPTS = 4 };
    double usable_bytes = tuner_usable_bytes(tuner), fitting_bytes = 0;
    double heap_bytes = tuner_in_steps(fmin(0.9 * usable_bytes, most_bytes));
    for (int i = 0;
         i < ATTEMPTS && (i == 0 || tuner_has_time(tuner, EXPLORE_SHARE));
         i++) {
        struct candidate *candidate = try_heap(tuner, base, heap_bytes, keys);
        if (!candidate)
            break;
        double peak_bytes =
            (double)tuner_peak_bytes(tuner_case(tuner, candidate));
        if (is_ok(tuner, candidate) && peak_bytes <= usable_bytes)
            fitting_bytes = fmax(fitting_bytes, heap_bytes);
        /* Mark bits and block headers grow with the heap, hence the 1.1. */
        double room_bytes = 0.995 * usable_bytes - peak_bytes;
        heap_bytes = tuner_in_steps(
            fmin(heap_bytes + (room_bytes > 0 ? room_bytes / 1.1 : room_bytes),
                 fmin(most_bytes, usable_bytes)));
    }
    return fitting_bytes > 0 ? fitting_bytes : heap_bytes;
}

static void try_shorter_pauses(struct tuner *tuner,
                               const struct contender *base)
{
    const struct heap_tuning *tuning = tuning_of(base);
    if (!tuning->list_pause_targets || tuner->max_pause_ns == UNKNOWN)
        return;
    struct words targets = {0};
    tuning->list_pause_targets(&targets, tuner->max_pause_ns);
    for (size_t i = 0;
         i < targets.count && tuner_has_time(tuner, EXPLORE_SHARE); i++)
        tuner_try(tuner, base, targets.items[i]);
    words_free(&targets);
}

static void explore_collector(struct tuner *tuner,
                              const struct candidate *plain)
{
    const struct contender *base = plain->base;
    struct words switches = {0};
    list_switches(&switches, tuner, base);
    unsigned combinations = 1U << switches.count;
    struct brief all = combination(&switches, combinations - 1);
    double need_bytes =
        fmax((double)tuner->benchmark->live_bytes,
             (double)tuner_peak_bytes(tuner_case(tuner, plain)));
    double heap_bytes = fit_heap(tuner, base, all.text,
                                 (double)MOST_USEFUL_MULTIPLE * need_bytes);
    for (unsigned bits = combinations; bits-- > 0;) {
        if (!tuner_has_time_or_warn(tuner, PROMISING_SHARE))
            break;
        struct brief keys = combination(&switches, bits);
        /* A heap is refused if the user has fixed one already. */
        if (!try_heap(tuner, base, heap_bytes, keys.text))
            tuner_try(tuner, base, keys.text);
    }

    for (const char *const *keys = tuning_of(base)->alternatives;
         *keys && tuner_has_time_or_warn(tuner, EXPLORE_SHARE); keys++)
        if (!try_heap(tuner, base, heap_bytes, *keys))
            tuner_try(tuner, base, *keys);

    /* The largest may prove too near the budget in longer forks. */
    if (tuner_has_time(tuner, PROMISING_SHARE))
        try_heap(tuner, base, 0.9 * heap_bytes, combination(&switches, 1).text);

    /* A larger heap is not always faster: its pages must be faulted in. */
    for (int halves = 1; halves <= 6 && tuner_has_time(tuner, PROMISING_SHARE);
         halves++) {
        double smaller_bytes = heap_bytes / pow(2, halves / 2.0);
        if (smaller_bytes > need_bytes)
            try_heap(tuner, base, smaller_bytes,
                     combination(&switches, 1).text);
    }
    try_shorter_pauses(tuner, base);
    for (const char *const *rule = tuning_of(base)->growth_rules;
         *rule && tuner_has_time(tuner, PROMISING_SHARE); rule++)
        tuner_try(tuner, base, *rule);
    words_free(&switches);
}

static void find_smallest_heap(struct tuner *tuner,
                               const struct candidate *plain)
{
    struct survey survey = {
        tuner->session, tuner->benchmark,
        &(struct contenders){(struct contender **)&plain->base, 1},
        tuner->max_time_ns, .opened = tuner->opened};
    bool has_ended =
        least_heap_search(&survey, tuner_limit_ns(tuner, EXPLORE_SHARE));
    tuner->opened = survey.opened;
    struct result *result = tuner->session->result;
    const struct bench_case *least =
        heap_bounds_of(result, plain->base->label).least;
    if (!least)
        return;
    if (has_ended)
        result->tuning->smallest_heap_bytes = least->fixed_heap_bytes;
    /* The least that could be recommended. */
    bool collects = contender_spec(plain->base)->known->backend->collects;
    try_heap(tuner, plain->base,
             1.1 * (double)least->fixed_heap_bytes /
                 (collects ? TIGHTER_HEAP_SHARE : 1),
             "");
}

/* Runs each allocator as given, and settles what follows from that. */
static void try_defaults(struct tuner *tuner)
{
    int64_t slowest_ns = 0, yardstick_bytes = 0;
    bool from_collector = false;
    for (size_t i = 0; i < tuner->bases->count; i++) {
        const struct candidate *plain =
            tuner_try(tuner, tuner->bases->items[i], "");
        if (!plain)
            continue;
        const struct bench_case *bench = tuner_case(tuner, plain);
        if (case_failed(bench))
            result_warn(
                tuner->session->result, brief_format("untuned-%zu", i).text,
                "%s was not tuned, since it does not complete as given: %s",
                bench->label, bench->message);
        if (bench->status != STATUS_OK)
            continue;
        bool collects = plain->base->allocator->spec.known->backend->collects;
        slowest_ns = GREATER(slowest_ns, bench->forks->elapsed_ns);
        if (!yardstick_bytes || (collects && !from_collector))
            yardstick_bytes = tuner_peak_bytes(bench);
        from_collector |= collects;
    }
    if (tuner->budget_bytes == UNKNOWN && yardstick_bytes)
        tuner->budget_bytes = 2 * yardstick_bytes;
    /* A heap that is nearly too small can thrash for minutes. */
    if (!tuner->timeout_ns && slowest_ns)
        tuner_set_timeout(tuner,
                          SLOW_PROBE_FACTOR * slowest_ns + 2 * SECOND_NS);
}

/* A collector's time, size and pauses show only once its heap has been filled a
 * few times, and the largest heap tried is near the budget. */
static void lengthen_forks(struct tuner *tuner)
{
    enum { FILLS = 3, LEAST_FORKS_IN_TIME = 100, MOST_ITERATIONS = 1000 };
    for (size_t i = 0;
         i < tuner->candidate_count && tuner->benchmark->live_bytes; i++) {
        const struct candidate *plain = tuner->candidates[i];
        if (!is_ok(tuner, plain) ||
            !plain->base->allocator->spec.known->backend->collects)
            continue;
        const struct fork *fork = tuner_case(tuner, plain)->forks;
        const struct iteration *iteration = fork_first_measured(fork);
        tuner->makes_garbage =
            metric_value(metric_named("collections"), fork) > 0;
        double heap_bytes =
            fmin((double)tuner->budget_bytes,
                 (double)MOST_USEFUL_MULTIPLE * (double)fork->peak_rss_bytes);
        double wanted = ceil((double)FILLS * heap_bytes /
                             fmax((double)iteration->allocated_bytes, 1));
        double affordable = (double)tuner->max_time_ns /
                            (double)LEAST_FORKS_IN_TIME /
                            (double)iteration->wall_ns;
        uint64_t iterations =
            (uint64_t)fmin(fmin(wanted, affordable), MOST_ITERATIONS);
        if (iterations <= tuner->benchmark->iterations)
            return;

        tuner_set_timeout(
            tuner,
            tuner->timeout_ns *
                (int64_t)(iterations / tuner->benchmark->iterations + 1));
        tuner->benchmark->iterations = iterations;
        session_run_round(tuner->session, NULL,
                          tuner->session->result->case_count, 1, false);
        return;
    }
}

struct trial {
    struct tuner *tuner;
    const struct contender *base;
};

/* Any that fits costs less than any that does not. */
static double cost_of(const struct tuner *tuner,
                      const struct candidate *candidate)
{
    if (!is_ok(tuner, candidate))
        return INFINITY;
    return tuner_fits(tuner, candidate)
               ? tuner_median_cost(tuner, candidate)
               : 1e100 * (double)tuner_peak_bytes(tuner_case(tuner, candidate));
}

static double try_settings(void *context, const char *keys)
{
    const struct trial *trial = context;
    return tuner_has_time_or_warn(trial->tuner, EXPLORE_SHARE)
               ? cost_of(trial->tuner,
                         tuner_try(trial->tuner, trial->base, keys))
               : NAN;
}

static void explore_malloc(struct tuner *tuner, const struct candidate *plain)
{
    bool judges_memory =
        criterion_judged(tuner->session->result).shown->unit == UNIT_BYTES;
    setting_search(contender_spec(plain->base)->known->tunables,
                   judges_memory || !tuner_fits(tuner, plain)
                       ? ACTS_ON_IDLE | ACTS_ON_HOLES
                       : ACTS_ON_TIME,
                   cost_of(tuner, plain), try_settings,
                   &(struct trial){tuner, plain->base});
}

void tune_explore(struct tuner *tuner)
{
    try_defaults(tuner);
    /* No setting can help then. */
    if (tuner->budget_bytes != UNKNOWN &&
        tuner->benchmark->live_bytes > (uint64_t)tuner->budget_bytes)
        return;
    lengthen_forks(tuner);
    size_t defaults = tuner->candidate_count;
    const struct candidate *collector = NULL;
    for (size_t i = 0; i < defaults; i++) {
        const struct candidate *plain = tuner->candidates[i];
        const struct known_allocator *known =
            plain->base->allocator->spec.known;
        if (!is_ok(tuner, plain))
            continue;
        if (known->backend->tuning)
            explore_collector(tuner, plain);
        if (known->backend->tuning && !collector)
            collector = plain;
        if (!known->backend->tuning || known->backend->runs_command)
            explore_malloc(tuner, plain);
    }
    bool has_fit = false;
    for (size_t i = 0; i < tuner->candidate_count; i++)
        has_fit |= tuner_fits(tuner, tuner->candidates[i]);
    /* A program's is sought only to name a budget that would do. */
    if (collector &&
        (tuner->benchmark->live_bytes ||
         (!has_fit && !tuning_of(collector->base)->initial_heap_key)))
        find_smallest_heap(tuner, collector);
}
