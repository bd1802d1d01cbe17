#include "harness/memory/trials.h"

#include <math.h>

#include "harness/analysis/figures.h"
#include "harness/run/setting_search.h"

static double added_bytes(const struct memory_parts *parts)
{
    return (double)(parts->rounding_bytes + parts->holes_bytes +
                    parts->idle_bytes + parts->tables_bytes);
}

bool trials_could_help(const struct breakdown *breakdown)
{
    /* Every malloc adds something, so beside live data or own maps it must be
     * much. */
    bool is_programs =
        breakdown->cause == PART_LIVE || breakdown->cause == PART_OTHER;
    return added_bytes(&breakdown->typical) >
           (is_programs ? 0.25 : 1 - REMEDY_MOST_SHARE) *
               (double)breakdown->typical.rss_bytes;
}

double trials_rss_bytes(const struct bench_case *bench)
{
    double bytes =
        summary_of_case(bench, metric_named("typical_rss_bytes"), 0.95).max;
    return bench->status == STATUS_OK && bytes > 0 ? bytes : INFINITY;
}

/* Its typical RSS, as a setting_trial gives it. */
static double try_spec(struct trials *trials, const char *spec, bool is_trimmed)
{
    struct session *session = trials->session;
    bool is_first = session->result->case_count == trials->first_case;
    for (size_t i = trials->first_case;
         !is_trimmed && i < session->result->case_count; i++)
        if (text_equal(contender_spec(session->cases[i].contender)->text, spec))
            return trials_rss_bytes(&session->result->cases[i]);
    if (!is_first &&
        !session_has_time(
            session,
            trials->limit_ns -
                session->result->cases[trials->first_case].forks->elapsed_ns))
        return NAN;
    struct error refused;
    struct contender *contender = session->lab->open_contender(
        spec, trials->today->program, session->settings, &refused);
    if (!contender)
        return INFINITY;
    *APPEND(trials->opened.items, trials->opened.count) = contender;
    contender->is_trimmed = is_trimmed;
    if (is_trimmed)
        text_append(&contender->label, " ", "with %s",
                    contender_spec(contender)->known->trim_call);
    size_t index = session_add_case(session, trials->benchmark, contender);
    session->result->cases[index].stage = STAGE_TRIAL;
    session->result->cases[index].schedule = SCHEDULE_PAIRS;
    /* A setting can make a program crawl. */
    if (!is_first && !session->settings->timeout_ns)
        session->cases[index].timeout_ns =
            4 * session->result->cases[trials->first_case].forks->elapsed_ns +
            30 * SECOND_NS;
    session_run_fork(session, index);
    return trials_rss_bytes(&session->result->cases[index]);
}

struct variation {
    struct trials *trials;
    const char *base;
};

static double try_keys(void *context, const char *keys)
{
    const struct variation *variation = context;
    char *spec = text_format("%s%s", variation->base, keys);
    double bytes = try_spec(variation->trials, spec, false);
    free(spec);
    return bytes;
}

static double least_rss_bytes(const struct trials *trials)
{
    const struct session *session = trials->session;
    double least = INFINITY;
    for (size_t i = trials->first_case; i < session->result->case_count; i++)
        if (!session->cases[i].contender->is_trimmed)
            least = fmin(least, trials_rss_bytes(&session->result->cases[i]));
    return least;
}

static bool is_other_malloc(const struct trials *trials,
                            const struct known_allocator *known)
{
    return known->backend->serves_malloc && known->backend->serves_programs &&
           known != contender_spec(trials->today)->known;
}

/* Each as it is; and then, unless there is nothing left to gain, each with its
 * likeliest setting, and then with all. */
static void try_other_mallocs(struct trials *trials, unsigned aims)
{
    const struct memory_parts *parts = &trials->breakdown->typical;
    double floor_bytes = (double)parts->rss_bytes - added_bytes(parts);
    enum { PLAIN, LIKELIEST, ALL };
    for (int pass = PLAIN; pass <= ALL; pass++) {
        for (size_t i = 0;
             catalog[i] &&
             (pass == PLAIN || least_rss_bytes(trials) > 1.1 * floor_bytes);
             i++) {
            const struct tunable *rows = catalog[i]->tunables;
            struct variation variation = {trials, catalog[i]->name};
            double plain_bytes = is_other_malloc(trials, catalog[i])
                                     ? try_keys(&variation, "")
                                     : INFINITY;
            if (isfinite(plain_bytes) && pass == LIKELIEST && rows &&
                rows->acts_on & aims)
                try_keys(&variation, rows->keys);
            if (isfinite(plain_bytes) && pass == ALL)
                setting_search(rows, aims, plain_bytes, try_keys, &variation);
        }
    }
}

void trials_run(struct trials *trials)
{
    const struct spec *today = contender_spec(trials->today);
    const struct memory_parts *parts = &trials->breakdown->typical;
    trials->first_case = trials->session->result->case_count;
    double today_bytes = try_spec(trials, today->unlabelled, false);
    if (!isfinite(today_bytes))
        return;
    unsigned aims =
        (parts->idle_bytes > parts->rss_bytes / 20 ? ACTS_ON_IDLE : 0U) |
        (parts->holes_bytes > parts->rss_bytes / 20 ? ACTS_ON_HOLES : 0U);
    if (today->known->trim_call && aims & ACTS_ON_IDLE &&
        !trials->today->program->is_on_musl)
        try_spec(trials, today->unlabelled, true);
    setting_search(today->known->tunables, aims, today_bytes, try_keys,
                   &(struct variation){trials, today->unlabelled});
    /* Another malloc may leave idle what this one leaves as holes. */
    try_other_mallocs(trials, aims | ACTS_ON_IDLE);
    if (!session_has_time(trials->session,
                          trials->limit_ns -
                              trials->session->result->cases[trials->first_case]
                                  .forks->elapsed_ns) &&
        !session_must_end(trials->session))
        result_warn(trials->session->result, "max-time",
                    "--max-time cut the search for a remedy short, so it may "
                    "have missed a better one; raise it");
}
