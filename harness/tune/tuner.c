#include "harness/tune/tuner.h"

#include <math.h>
#include <strings.h>

#include "harness/analysis/criteria.h"
#include "harness/process/interrupt.h"

#define USABLE_SHARE 0.99

/* A collector that sizes its own heap takes one more step in some forks. */
#define HEAP_GROWTH_STEP 1.35

#define HEAP_STEP_BYTES (256 * KIB)

/* A heap that is smaller by more than this share may no longer be the best. */
#define MOST_SHRINKING 0.15

enum { LONG_FORK_FACTOR = 5, LONG_FORKS = 3 };

int64_t tuner_limit_ns(const struct tuner *tuner, double share)
{
    return (int64_t)(share * (double)tuner->max_time_ns);
}

bool tuner_has_time(const struct tuner *tuner, double share)
{
    return session_has_time(tuner->session, tuner_limit_ns(tuner, share));
}

bool tuner_has_time_or_warn(struct tuner *tuner, double share)
{
    bool has_time = tuner_has_time(tuner, share);
    if (!has_time && !interrupt_signal())
        result_warn(tuner->session->result, "max-time",
                    "--max-time cut the search short, so it may have missed "
                    "something faster; raise it, or name fewer allocators "
                    "with --alloc");
    return has_time;
}

const struct bench_case *tuner_case(const struct tuner *tuner,
                                    const struct candidate *candidate)
{
    return &tuner->session->result->cases[candidate->index];
}

double tuner_median_cost(const struct tuner *tuner,
                         const struct candidate *candidate)
{
    const struct bench_case *bench = tuner_case(tuner, candidate);
    return summary_of_case(
               bench,
               criterion_clock(criterion_judged(tuner->session->result).cost,
                               &bench, 1),
               0.95)
        .median;
}

int64_t tuner_peak_bytes(const struct bench_case *bench)
{
    int64_t peak_bytes = 0;
    for (size_t i = 0; i < bench->fork_count; i++)
        peak_bytes = GREATER(peak_bytes, bench->forks[i].peak_rss_bytes);
    return peak_bytes;
}

/* 0 unless the SPEC fixes it. */
static double fixed_heap_bytes(const struct tuner *tuner,
                               const struct contender *contender)
{
    struct words settings = {0};
    spec_settings_for(&settings, &contender->allocator->spec,
                      tuner->benchmark->live_bytes);
    const char *heap = words_value(&settings, HEAP_KEY);
    double bytes = heap ? strtod(heap, NULL) : 0;
    words_free(&settings);
    return bytes;
}

double tuner_needed_bytes(const struct tuner *tuner,
                          const struct candidate *candidate,
                          const struct bench_case *bench)
{
    const struct contender *contender = candidate->contender;
    double peak_bytes = (double)tuner_peak_bytes(bench);
    if (contender->allocator->spec.known->backend->collects &&
        tuner->benchmark->live_bytes && fixed_heap_bytes(tuner, contender) == 0)
        return HEAP_GROWTH_STEP * peak_bytes;
    struct summary peaks =
        summary_of_case(bench, metric_named("peak_rss_bytes"), 0.95);
    return fmax(peak_bytes, peaks.mean + 3 * peaks.sd);
}

/* 0 for an arena too, which needs the same in every fork. */
static double uncertain_heap_bytes(const struct tuner *tuner,
                                   const struct contender *contender)
{
    return contender_spec(contender)->known->backend->collects
               ? fixed_heap_bytes(tuner, contender)
               : 0;
}

/* Whether a heap that was nearly as large has run out. */
static bool is_near_exhaustion(const struct tuner *tuner,
                               const struct candidate *candidate)
{
    const struct session *session = tuner->session;
    double tighter_bytes =
        TIGHTER_HEAP_SHARE * uncertain_heap_bytes(tuner, candidate->contender);
    for (size_t i = 0; tighter_bytes > 0 && i < session->result->case_count;
         i++) {
        const struct contender *other = session->cases[i].contender;
        if (session->result->cases[i].status == STATUS_OOM &&
            other->allocator->spec.known ==
                candidate->contender->allocator->spec.known &&
            json_object_size(other->allocator->spec.given) <=
                json_object_size(candidate->contender->allocator->spec.given) &&
            fixed_heap_bytes(tuner, other) >= tighter_bytes)
            return true;
    }
    return false;
}

double tuner_usable_bytes(const struct tuner *tuner)
{
    return USABLE_SHARE * (double)tuner->budget_bytes;
}

bool tuner_keeps_pauses(const struct tuner *tuner,
                        const struct candidate *candidate,
                        const struct bench_case *bench)
{
    int64_t longest_ns = candidate->hidden_pause_ns;
    for (size_t i = 0; i < bench->fork_count; i++)
        longest_ns = GREATER(longest_ns, bench->forks[i].pause_max_ns);
    return tuner->max_pause_ns == UNKNOWN || longest_ns <= tuner->max_pause_ns;
}

/* A heap that was never filled has shown neither its size nor its pauses. */
static bool is_steady(const struct tuner *tuner,
                      const struct candidate *candidate)
{
    const struct bench_case *bench = tuner_case(tuner, candidate);
    const struct fork *fork = &bench->forks[bench->fork_count - 1];
    if (!candidate->contender->allocator->spec.known->backend->collects)
        return true;
    if (fork->heap_bytes > tuner->budget_bytes)
        return false;
    return !tuner->makes_garbage ||
           metric_value(metric_named("collections"), fork) != 0;
}

bool tuner_fits(const struct tuner *tuner, const struct candidate *candidate)
{
    const struct bench_case *bench = tuner_case(tuner, candidate);
    return bench->status == STATUS_OK &&
           tuner_needed_bytes(tuner, candidate, bench) <=
               tuner_usable_bytes(tuner) &&
           !is_near_exhaustion(tuner, candidate) &&
           tuner_keeps_pauses(tuner, candidate, bench) &&
           is_steady(tuner, candidate);
}

size_t tuner_add_case(struct tuner *tuner, const struct contender *contender,
                      enum stage stage)
{
    size_t index =
        session_add_case(tuner->session, tuner->benchmark, contender);
    tuner->session->result->cases[index].stage = stage;
    tuner->session->result->cases[index].schedule = SCHEDULE_PAIRS;
    tuner->session->cases[index].timeout_ns = tuner->timeout_ns;
    return index;
}

static const struct contender *open_owned(struct tuner *tuner, const char *spec,
                                          enum mode mode)
{
    struct run_settings settings = *tuner->session->settings;
    settings.mode = mode;
    struct error not_a_candidate;
    struct contender *contender = tuner->session->lab->open_contender(
        spec, tuner->bases->items[0]->program, &settings, &not_a_candidate);
    if (contender)
        *APPEND(tuner->opened.items, tuner->opened.count) = contender;
    return contender;
}

static bool hides_pauses(const struct spec *spec)
{
    const char *key = spec->known->backend->hidden_pause_key;
    return key && text_equal(spec_setting(spec, key), "1");
}

/* An incremental collector marks inside allocations, where no event shows it.
 */
static int64_t time_hidden_pauses(struct tuner *tuner, const char *spec)
{
    const struct contender *sampled = open_owned(tuner, spec, MODE_SAMPLE);
    if (!sampled)
        return INT64_MAX;
    size_t index = tuner_add_case(tuner, sampled, STAGE_LATENCY);
    if (!session_run_fork(tuner->session, index))
        return INT64_MAX;
    return (int64_t)metric_value(metric_named("latency_max_ns"),
                                 tuner->session->result->cases[index].forks);
}

static struct candidate *add_candidate(struct tuner *tuner,
                                       const struct contender *base,
                                       const char *spec)
{
    for (size_t i = 0; i < tuner->candidate_count; i++)
        if (text_equal(tuner->candidates[i]->contender->allocator->spec.text,
                       spec))
            return tuner->candidates[i];
    if (session_must_end(tuner->session))
        return NULL;
    const struct contender *contender =
        open_owned(tuner, spec, tuner->session->settings->mode);
    if (!contender)
        return NULL;
    struct candidate *candidate = memory_new(1, sizeof *candidate);
    *candidate = (struct candidate){
        contender, base, tuner_add_case(tuner, contender, STAGE_SEARCH), true};
    *APPEND(tuner->candidates, tuner->candidate_count) = candidate;
    session_run_fork(tuner->session, candidate->index);
    /* A setting that tune chose, and that does not apply, is no failure. */
    struct bench_case *bench = &tuner->session->result->cases[candidate->index];
    if (!text_equal(spec, contender_spec(base)->unlabelled) &&
        (bench->status == STATUS_UNSUPPORTED ||
         (bench->status == STATUS_INVALID &&
          text_starts_with(bench->message, OVERRIDDEN_SETTING))))
        bench->stage = STAGE_TRIAL;
    if (tuner->max_pause_ns != UNKNOWN && !contender->program &&
        hides_pauses(&contender->allocator->spec) &&
        tuner_fits(tuner, candidate))
        candidate->hidden_pause_ns = time_hidden_pauses(tuner, spec);
    return candidate;
}

struct candidate *tuner_try(struct tuner *tuner, const struct contender *base,
                            const char *keys)
{
    char *spec = text_format("%s%s", base->allocator->spec.unlabelled, keys);
    struct candidate *candidate = add_candidate(tuner, base, spec);
    free(spec);
    return candidate;
}

void tuner_set_timeout(struct tuner *tuner, int64_t timeout_ns)
{
    tuner->timeout_ns = timeout_ns;
    for (size_t i = 0; i < tuner->session->result->case_count; i++)
        tuner->session->cases[i].timeout_ns = timeout_ns;
}

static bool is_within_budget_so_far(struct question *question,
                                    struct round *next)
{
    const struct tuner *tuner = question->context;
    return tuner_peak_bytes(&tuner->session->result->cases[next->cases[0]]) <=
           tuner->budget_bytes;
}

/* Returns their case, or NULL if one did not complete. */
static const struct bench_case *
run_long_forks(struct tuner *tuner, const struct contender *contender,
               bool stops_over_budget)
{
    struct session *session = tuner->session;
    tuner->long_benchmark = *tuner->benchmark;
    if (!contender->program)
        tuner->long_benchmark.iterations *= LONG_FORK_FACTOR;
    size_t index = session_add_case(session, &tuner->long_benchmark, contender);
    session->result->cases[index].stage = STAGE_STEADY;

    session->cases[index].timeout_ns = LONG_FORK_FACTOR * tuner->timeout_ns;
    rounds_run(session,
               &(struct question){
                   &index, 1, LONG_FORKS, tuner_limit_ns(tuner, 0.9),
                   .choose = stops_over_budget ? is_within_budget_so_far : NULL,
                   .context = tuner});
    return session->result->cases[index].status == STATUS_OK
               ? &session->result->cases[index]
               : NULL;
}

double tuner_in_steps(double heap_bytes)
{
    double step = heap_bytes >= 32 * MIB ? MIB : HEAP_STEP_BYTES;
    return fmax(floor(heap_bytes / step), 1) * step;
}

/* Of a candidate whose heap is fixed. The caller frees it. */
static char *spec_with_heap(const struct candidate *candidate,
                            double heap_bytes)
{
    struct words keys = {0};
    spec_split(&keys, candidate->contender->allocator->spec.unlabelled, ':');
    char *spec = NULL;
    for (size_t i = 0; i < keys.count; i++)
        if (strncasecmp(keys.items[i], HEAP_KEY "=", strlen(HEAP_KEY "=")) == 0)
            text_append(
                &spec, ":", HEAP_KEY "=%s",
                units_exact_bytes((uint64_t)(heap_bytes / KIB) * KIB).text);
        else
            text_append(&spec, ":", "%s", keys.items[i]);
    words_free(&keys);
    return spec;
}

struct candidate *tuner_try_smaller_heap(struct tuner *tuner,
                                         const struct candidate *candidate)
{
    const struct session *session = tuner->session;
    double heap_bytes = fixed_heap_bytes(tuner, candidate->contender),
           excess_bytes = 0;
    for (size_t i = 0; i < session->result->case_count; i++)
        if (session->cases[i].contender == candidate->contender &&
            session->result->cases[i].status == STATUS_OK)
            excess_bytes = fmax(excess_bytes,
                                tuner_needed_bytes(tuner, candidate,
                                                   &session->result->cases[i]) -
                                    tuner_usable_bytes(tuner));
    if (excess_bytes == 0 || excess_bytes > MOST_SHRINKING * heap_bytes ||
        fixed_heap_bytes(tuner, candidate->base) > 0)
        return NULL;
    char *spec =
        spec_with_heap(candidate, tuner_in_steps(heap_bytes - excess_bytes));
    struct candidate *smaller = add_candidate(tuner, candidate->base, spec);
    free(spec);
    return smaller && smaller->eligible && tuner_fits(tuner, smaller) ? smaller
                                                                      : NULL;
}

bool tuner_has_heap_to_spare(struct tuner *tuner,
                             const struct candidate *candidate)
{
    double heap_bytes = uncertain_heap_bytes(tuner, candidate->contender);
    if (heap_bytes == 0)
        return true;
    if (is_near_exhaustion(tuner, candidate))
        return false;
    char *spec = spec_with_heap(candidate, TIGHTER_HEAP_SHARE * heap_bytes);
    const struct contender *tighter =
        open_owned(tuner, spec, tuner->session->settings->mode);
    free(spec);
    return !tighter || run_long_forks(tuner, tighter, false);
}

bool tuner_stays_within_limits(struct tuner *tuner,
                               const struct candidate *candidate)
{
    /* A program starts afresh in each iteration. */
    if (!tuner->benchmark->live_bytes)
        return tuner_has_heap_to_spare(tuner, candidate);
    const struct bench_case *bench =
        run_long_forks(tuner, candidate->contender, true);
    if (!bench)
        return false;
    /* A workload that leaks on purpose outgrows any budget. */
    int64_t more_live_bytes =
        bench->forks->peak_live_bytes -
        tuner_case(tuner, candidate)->forks->peak_live_bytes;
    bool keeps_growing =
        more_live_bytes > (int64_t)tuner->benchmark->live_bytes / 10;
    if (keeps_growing)
        result_warn(tuner->session->result, "growing",
                    "this workload's live data keeps growing, so the "
                    "recommendation holds only for a run as short as these");
    else if (tuner_needed_bytes(tuner, candidate, bench) >
             (double)tuner->budget_bytes)
        return false;
    return tuner_keeps_pauses(tuner, candidate, bench) &&
           (keeps_growing || tuner_has_heap_to_spare(tuner, candidate));
}

void tuner_release(struct tuner *tuner)
{
    for (size_t i = 0; i < tuner->candidate_count; i++)
        free(tuner->candidates[i]);
    free(tuner->candidates);
    contenders_release(&tuner->opened);
}
