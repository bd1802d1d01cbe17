#include "harness/tune/tuner.h"

#include <math.h>
#include <strings.h>

#include "harness/analysis/figures.h"
#include "harness/process/interrupt.h"

#define USABLE_SHARE 0.99

/* A collector that sizes its own heap takes one more step in some forks. */
#define HEAP_GROWTH_STEP 1.35

enum { LONG_FORK_FACTOR = 5, LONG_FORKS = 3 };

bool tuner_has_time(const struct tuner *tuner, double share)
{
    return !interrupt_signal() && (double)session_elapsed_ns(tuner->session) <
                                      share * (double)tuner->max_time_ns;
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

const struct metric *tuner_cost(const struct tuner *tuner)
{
    const struct result *result = tuner->session->result;
    return result->score_count > 0 ? &result->scores->cost
                                   : metric_named("wall_ns");
}

double tuner_median_cost(const struct tuner *tuner,
                         const struct candidate *candidate)
{
    return summary_of_case(tuner_case(tuner, candidate), tuner_cost(tuner),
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
                               const struct allocator *allocator)
{
    struct words settings = {0};
    spec_settings_for(&settings, &allocator->spec,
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
    const struct allocator *allocator = candidate->allocator;
    double peak_bytes = (double)tuner_peak_bytes(bench);
    if (allocator->spec.known->backend->collects &&
        tuner->benchmark->live_bytes && fixed_heap_bytes(tuner, allocator) == 0)
        return HEAP_GROWTH_STEP * peak_bytes;
    struct summary peaks =
        summary_of_case(bench, metric_named("peak_rss_bytes"), 0.95);
    return fmax(peak_bytes, peaks.mean + 3 * peaks.sd);
}

/* Whether a heap that was nearly as large has run out. */
static bool is_near_exhaustion(const struct tuner *tuner,
                               const struct candidate *candidate)
{
    const struct session *session = tuner->session;
    double tighter_bytes =
        TIGHTER_HEAP_SHARE * fixed_heap_bytes(tuner, candidate->allocator);
    for (size_t i = 0; tighter_bytes > 0 && i < session->result->case_count;
         i++) {
        const struct allocator *other = session->cases[i].allocator;
        if (session->result->cases[i].status == STATUS_OOM &&
            other->spec.known == candidate->allocator->spec.known &&
            json_object_size(other->spec.given) <=
                json_object_size(candidate->allocator->spec.given) &&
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
    if (!candidate->allocator->spec.known->backend->collects)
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

size_t tuner_add_case(struct tuner *tuner, const struct allocator *allocator,
                      enum stage stage)
{
    size_t index =
        session_add_case(tuner->session, tuner->benchmark, allocator);
    tuner->session->result->cases[index].stage = stage;
    return index;
}

static const struct allocator *open_owned(struct tuner *tuner, const char *spec,
                                          enum mode mode)
{
    struct run_settings settings = *tuner->session->settings;
    settings.mode = mode;
    struct error not_a_candidate;
    struct allocator *allocator =
        tuner->session->lab->open_allocator(spec, &settings, &not_a_candidate);
    if (allocator)
        *APPEND(tuner->opened.items, tuner->opened.count) = allocator;
    return allocator;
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
    const struct allocator *sampled = open_owned(tuner, spec, MODE_SAMPLE);
    if (!sampled)
        return INT64_MAX;
    size_t index = tuner_add_case(tuner, sampled, STAGE_LATENCY);
    if (!session_run_fork(tuner->session, index, 0))
        return INT64_MAX;
    return (int64_t)metric_value(metric_named("latency_max_ns"),
                                 tuner->session->result->cases[index].forks);
}

static struct candidate *add_candidate(struct tuner *tuner,
                                       const struct allocator *base,
                                       const char *spec)
{
    for (size_t i = 0; i < tuner->candidate_count; i++)
        if (text_equal(tuner->candidates[i]->allocator->spec.text, spec))
            return tuner->candidates[i];
    if (session_must_end(tuner->session))
        return NULL;
    const struct allocator *allocator =
        open_owned(tuner, spec, tuner->session->settings->mode);
    if (!allocator)
        return NULL;
    struct candidate *candidate = memory_new(1, sizeof *candidate);
    *candidate = (struct candidate){
        allocator, base ? base : allocator,
        tuner_add_case(tuner, allocator, base ? STAGE_SEARCH : STAGE_REFERENCE),
        base != NULL};
    *APPEND(tuner->candidates, tuner->candidate_count) = candidate;
    session_run_fork(tuner->session, candidate->index, 0);
    if (tuner->max_pause_ns != UNKNOWN && hides_pauses(&allocator->spec) &&
        tuner_fits(tuner, candidate))
        candidate->hidden_pause_ns = time_hidden_pauses(tuner, spec);
    return candidate;
}

struct candidate *tuner_try(struct tuner *tuner, const struct allocator *base,
                            const char *keys)
{
    char *spec = text_format("%s%s", base ? base->spec.unlabelled : "", keys);
    struct candidate *candidate = add_candidate(tuner, base, spec);
    free(spec);
    return candidate;
}

void tuner_run_round(struct tuner *tuner, struct candidate *const *candidates,
                     size_t count)
{
    size_t *indices = memory_new(count, sizeof *indices);
    for (size_t i = 0; i < count; i++)
        indices[i] = candidates[i]->index;
    session_run_round(tuner->session, indices, count, ++tuner->next_round,
                      false);
    free(indices);
}

/* Returns their case, or NULL if one did not complete. */
static const struct bench_case *
run_long_forks(struct tuner *tuner, const struct allocator *allocator)
{
    struct session *session = tuner->session;
    tuner->long_benchmark = *tuner->benchmark;
    tuner->long_benchmark.iterations *= LONG_FORK_FACTOR;
    size_t index = session_add_case(session, &tuner->long_benchmark, allocator);
    session->result->cases[index].stage = STAGE_STEADY;

    int64_t timeout_ns = session->settings->timeout_ns;
    session->settings->timeout_ns *= LONG_FORK_FACTOR;
    bool finished = session_run_fork(session, index, 0);
    for (int64_t round = 1;
         finished && round < LONG_FORKS && tuner_has_time(tuner, 0.9); round++)
        finished = session_run_fork(session, index, round);
    session->settings->timeout_ns = timeout_ns;
    return finished ? &session->result->cases[index] : NULL;
}

bool tuner_has_heap_to_spare(struct tuner *tuner,
                             const struct candidate *candidate)
{
    double heap_bytes = fixed_heap_bytes(tuner, candidate->allocator);
    if (heap_bytes == 0 || !tuner->benchmark->live_bytes)
        return true;
    if (is_near_exhaustion(tuner, candidate))
        return false;
    struct words keys = {0};
    spec_split(&keys, candidate->allocator->spec.unlabelled, ':');
    char *spec = NULL;
    for (size_t i = 0; i < keys.count; i++)
        if (strncasecmp(keys.items[i], HEAP_KEY "=", strlen(HEAP_KEY "=")) != 0)
            text_append(&spec, ":", "%s", keys.items[i]);
    text_append(&spec, ":", HEAP_KEY "=%.0fK",
                TIGHTER_HEAP_SHARE * heap_bytes / KIB);
    const struct allocator *tighter =
        open_owned(tuner, spec, tuner->session->settings->mode);
    free(spec);
    words_free(&keys);
    return !tighter || run_long_forks(tuner, tighter);
}

bool tuner_stays_within_limits(struct tuner *tuner,
                               const struct candidate *candidate)
{
    /* A program starts afresh in each iteration. */
    if (!tuner->benchmark->live_bytes)
        return true;
    const struct bench_case *bench =
        run_long_forks(tuner, candidate->allocator);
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
    allocators_release(&tuner->opened);
}
