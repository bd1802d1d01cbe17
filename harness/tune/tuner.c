#include "harness/tune/tuner.h"

#include <math.h>

#include "harness/analysis/figures.h"
#include "harness/process/interrupt.h"

#define USABLE_SHARE 0.99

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
           (double)tuner_peak_bytes(bench) <= tuner_usable_bytes(tuner) &&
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

bool tuner_stays_within_limits(struct tuner *tuner,
                               const struct candidate *candidate)
{
    enum { LONG_FORK_FACTOR = 5 };
    /* A program starts afresh in each iteration. */
    if (!tuner->benchmark->live_bytes)
        return true;
    struct session *session = tuner->session;
    tuner->long_benchmark = *tuner->benchmark;
    tuner->long_benchmark.iterations *= LONG_FORK_FACTOR;
    size_t index =
        session_add_case(session, &tuner->long_benchmark, candidate->allocator);
    struct bench_case *bench = &session->result->cases[index];
    bench->stage = STAGE_STEADY;

    int64_t timeout_ns = session->settings->timeout_ns;
    session->settings->timeout_ns *= LONG_FORK_FACTOR;
    bool finished = session_run_fork(session, index, 0);
    session->settings->timeout_ns = timeout_ns;
    if (!finished)
        return false;
    /* A workload that leaks on purpose outgrows any budget. */
    int64_t more_live_bytes =
        bench->forks->peak_live_bytes -
        tuner_case(tuner, candidate)->forks->peak_live_bytes;
    if (more_live_bytes > (int64_t)tuner->benchmark->live_bytes / 10)
        result_warn(session->result, "growing",
                    "this workload's live data keeps growing, so the "
                    "recommendation holds only for a run as short as these");
    else if (tuner_peak_bytes(bench) > tuner->budget_bytes)
        return false;
    return tuner_keeps_pauses(tuner, candidate, bench);
}

void tuner_release(struct tuner *tuner)
{
    for (size_t i = 0; i < tuner->candidate_count; i++)
        free(tuner->candidates[i]);
    free(tuner->candidates);
    allocators_release(&tuner->opened);
}
