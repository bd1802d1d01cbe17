#include "harness/curve/least_heap.h"

#include "harness/analysis/findings/curves.h"

#define TIMEOUT_MARGIN_NS (2 * SECOND_NS)
enum {
    ROOMY_MULTIPLE = 6, /* Of live data. */
    GROWTH = 3,
    SLOWDOWN_ALLOWED = 6, /* Beyond this, a collector is thrashing. */
    CONFIRMING_FORKS = 3,
    FIRST_TRY_DIVISOR = 8 /* The first try gets an eighth of the time limit. */
};

struct search {
    const struct contender *base;
    int64_t timeout_ns;
    bool is_over;
};

static const struct bench_case *
try_heap(struct survey *survey, struct search *search, int64_t heap_bytes)
{
    size_t index;
    search->is_over = !survey_add_case(survey, search->base, heap_bytes,
                                       STAGE_SEARCH, &index);
    if (search->is_over)
        return NULL;
    if (!survey->session->settings->timeout_ns)
        survey->session->cases[index].timeout_ns = search->timeout_ns;
    session_run_fork(survey->session, index);
    return &survey->session->result->cases[index];
}

/* Tries a roomy heap, or a larger one if that was not roomy enough. */
static void look_for_room(struct survey *survey, struct search *search,
                          const struct bench_case *too_small)
{
    int64_t live_bytes = (int64_t)survey->benchmark->live_bytes;
    int64_t step_bytes = heap_step_bytes(live_bytes);
    int64_t most_bytes = survey->session->settings->memory_limit_bytes / 4 * 3;
    const struct bench_case *as_given = survey_first_look(survey, search->base);
    search->is_over = as_given && as_given->status != STATUS_OK &&
                      as_given->status != STATUS_OOM;
    if (search->is_over)
        return;
    int64_t heap_bytes =
        too_small  ? GROWTH * too_small->fixed_heap_bytes
        : as_given ? GREATER(as_given->forks->peak_rss_bytes, 0) + step_bytes
                   : ROOMY_MULTIPLE * live_bytes + step_bytes;
    heap_bytes = LESSER(heap_bytes, most_bytes) / step_bytes * step_bytes;
    if (too_small) {
        search->is_over = !case_wants_room(too_small) ||
                          heap_bytes <= too_small->fixed_heap_bytes;
        if (search->is_over)
            return;
    }
    const struct bench_case *bench = try_heap(survey, search, heap_bytes);
    if (!bench || bench->status != STATUS_OK)
        return;
    search->timeout_ns =
        (SLOWDOWN_ALLOWED * bench->forks->elapsed_ns + TIMEOUT_MARGIN_NS) /
        SECOND_NS * SECOND_NS;
    survey->longest_timeout_ns =
        GREATER(survey->longest_timeout_ns, search->timeout_ns);
}

/* A heap that fails while it is being confirmed becomes the lower bound, and
 * the search goes on above it. */
static void take_step(struct survey *survey, struct search *search)
{
    const struct result *result = survey->session->result;
    struct heap_bounds bounds = heap_bounds_of(result, search->base->label);
    if (!bounds.least) {
        look_for_room(survey, search, bounds.too_small);
    } else if (!bounds.is_narrow) {
        int64_t step_bytes = bounds.step_bytes;
        int64_t low_bytes =
            bounds.too_small ? bounds.too_small->fixed_heap_bytes : 0;
        try_heap(survey, search,
                 (low_bytes + bounds.least->fixed_heap_bytes) / 2 / step_bytes *
                     step_bytes);
    } else if (bounds.least->fork_count < CONFIRMING_FORKS) {
        session_run_fork(survey->session,
                         (size_t)(bounds.least - result->cases));
    } else {
        search->is_over = true;
    }
}

/* The collectors take turns, so that a lack of time leaves all with some bound.
 */
bool least_heap_search(struct survey *survey, int64_t limit_ns)
{
    const struct session *session = survey->session;
    size_t count = survey->bases->count, open = count;
    struct search *searches = memory_new(count, sizeof *searches);
    for (size_t i = 0; i < count; i++)
        searches[i] = (struct search){
            survey->bases->items[i],
            survey->max_time_ns / FIRST_TRY_DIVISOR + TIMEOUT_MARGIN_NS,
            !survey_can_size(survey->bases->items[i])};
    while (open > 0 && session_has_time(session, limit_ns)) {
        open = 0;
        for (size_t i = 0; i < count; i++) {
            if (!searches[i].is_over && session_has_time(session, limit_ns))
                take_step(survey, &searches[i]);
            open += !searches[i].is_over;
        }
    }
    free(searches);
    return open == 0;
}
