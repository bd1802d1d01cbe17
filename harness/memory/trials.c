#include "harness/memory/trials.h"

#include <math.h>

#include "harness/analysis/figures.h"
#include "harness/run/setting_search.h"

/* Of what today's allocator adds, a cure leaves at most this. */
#define CURE_MOST_SHARE 0.15

bool trials_is_cure(const struct trials *trials, double rss_bytes)
{
    const struct memory_parts *parts = &trials->breakdown->typical;
    return rss_bytes <=
           (double)parts->rss_bytes -
               (1 - CURE_MOST_SHARE) * (double)parts_added_bytes(parts);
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
        if (!session->cases[i].contender->is_trimmed &&
            text_equal(contender_spec(session->cases[i].contender)->text, spec))
            return trials_rss_bytes(&session->result->cases[i]);
    if (!is_first &&
        !session_has_time(
            session,
            trials->limit_ns -
                session->result->cases[trials->first_case].forks->elapsed_ns)) {
        if (!session_must_end(session))
            result_warn(
                session->result, SEARCH_CUT_SHORT_CODE,
                "--max-time cut the search for a remedy short, so it may "
                "have missed a better one; raise it");
        return NAN;
    }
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

static size_t leanest(const struct trials *trials)
{
    const struct session *session = trials->session;
    size_t least = trials->first_case;
    for (size_t i = least; i < session->result->case_count; i++)
        if (!session->cases[i].contender->is_trimmed &&
            trials_rss_bytes(&session->result->cases[i]) <
                trials_rss_bytes(&session->result->cases[least]))
            least = i;
    return least;
}

static bool has_cure(const struct trials *trials)
{
    return trials_is_cure(
        trials,
        trials_rss_bytes(&trials->session->result->cases[leanest(trials)]));
}

static bool is_other_malloc(const struct trials *trials,
                            const struct known_allocator *known)
{
    return known->backend->serves_malloc && known->backend->serves_programs &&
           known != contender_spec(trials->today)->known;
}

/* Another malloc may leave idle what today's leaves as holes. */
static unsigned aims_of(const struct trials *trials,
                        const struct known_allocator *known)
{
    const struct memory_parts *parts = &trials->breakdown->typical;
    int64_t notable_bytes = parts->rss_bytes / 20;
    if (known->backend->collects)
        return parts->collector_bytes > notable_bytes ? ACTS_ON_IDLE : 0U;
    int64_t idle_bytes = is_other_malloc(trials, known)
                             ? parts_added_bytes(parts)
                             : parts->idle_bytes;
    return (idle_bytes - parts->collector_bytes > notable_bytes ? ACTS_ON_IDLE
                                                                : 0U) |
           (parts->holes_bytes > notable_bytes ? ACTS_ON_HOLES : 0U);
}

/* What the keys of a trial on this allocator follow. */
static const char *base_of(const struct trials *trials,
                           const struct known_allocator *known)
{
    const struct spec *today = contender_spec(trials->today);
    return known == today->known ? today->unlabelled : known->name;
}

/* The first `count` rows that act on the cause, and that its version takes. */
static void try_first_rows(struct trials *trials,
                           const struct known_allocator *known, int count)
{
    struct variation variation = {trials, base_of(trials, known)};
    for (const struct tunable *row = known->tunables;
         row && row->keys && count > 0 && !has_cure(trials); row++)
        count -= row->acts_on & aims_of(trials, known) &&
                 !isinf(try_keys(&variation, row->keys));
}

/* Adds each setting that helps the leanest trial, and then tries it without
 * each that it has. */
static void polish_leanest(struct trials *trials)
{
    size_t index = leanest(trials);
    const struct spec *spec =
        contender_spec(trials->session->cases[index].contender);
    struct variation variation = {trials, base_of(trials, spec->known)};
    char *keys = text_copy(spec->unlabelled + strlen(variation.base));
    double bytes = trials_rss_bytes(&trials->session->result->cases[index]);
    const struct memory_parts *parts = &trials->breakdown->typical;
    double floor_bytes = (double)(parts->rss_bytes - parts_added_bytes(parts));
    for (const struct tunable *row = spec->known->tunables;
         row && row->keys && REMEDY_MOST_SHARE * bytes > floor_bytes; row++) {
        if (!(row->acts_on & aims_of(trials, spec->known)) ||
            settings_share_a_key(keys, row->keys))
            continue;
        char *more = text_format("%s%s", keys, row->keys);
        double more_bytes = try_keys(&variation, more);
        if (more_bytes < SETTING_MOST_SHARE * bytes) {
            text_replace(&keys, more);
            bytes = more_bytes;
        }
        free(more);
    }
    for (size_t at = 0; keys[at];) {
        size_t length = 1 + strcspn(keys + at + 1, ":");
        char *fewer = text_format("%.*s%s", (int)at, keys, keys + at + length);
        if (SETTING_MOST_SHARE * try_keys(&variation, fewer) <= bytes)
            text_replace(&keys, fewer);
        else
            at += length;
        free(fewer);
    }
    free(keys);
}

bool trials_run_likeliest(struct trials *trials)
{
    const struct spec *today = contender_spec(trials->today);
    trials->first_case = trials->session->result->case_count;
    double today_bytes = try_spec(trials, today->unlabelled, false),
           first_bytes = (double)trials->breakdown->typical.rss_bytes;
    if (today_bytes < first_bytes / 2)
        result_warn(trials->session->result, RERUN_DIFFERS_CODE,
                    "run again, the program held %s and not %s; have --prepare "
                    "undo what a run leaves behind",
                    units_bytes(today_bytes).text,
                    units_bytes(first_bytes).text);
    if (!isfinite(today_bytes) || today_bytes < first_bytes / 2)
        return false;
    /* A setting is less of a change than another malloc. */
    try_first_rows(trials, today->known, 2);
    for (size_t i = 0; catalog[i]; i++)
        if (is_other_malloc(trials, catalog[i]))
            try_first_rows(trials, catalog[i], 1);
    polish_leanest(trials);
    return true;
}

void trials_run_gentler(struct trials *trials,
                        const struct known_allocator *known)
{
    struct variation variation = {trials, base_of(trials, known)};
    for (const struct tunable *row = known->tunables; row && row->keys; row++)
        if (row->acts_on & aims_of(trials, known))
            try_keys(&variation, row->keys);
}

void trials_run_all(struct trials *trials)
{
    const struct known_allocator *today = contender_spec(trials->today)->known;
    for (size_t i = 0; i == 0 || catalog[i - 1]; i++) {
        const struct known_allocator *known = i == 0 ? today : catalog[i - 1];
        struct variation variation = {trials, base_of(trials, known)};
        double plain_bytes =
            i == 0 || (is_other_malloc(trials, known) && aims_of(trials, known))
                ? try_keys(&variation, "")
                : INFINITY;
        if (isfinite(plain_bytes))
            setting_search(known->tunables, aims_of(trials, known), plain_bytes,
                           try_keys, &variation);
    }
}

size_t trials_run_trimmed(struct trials *trials)
{
    const struct spec *today = contender_spec(trials->today);
    return today->known->trim_call &&
                   aims_of(trials, today->known) & ACTS_ON_IDLE &&
                   !trials->today->program->is_on_musl &&
                   isfinite(try_spec(trials, today->unlabelled, true))
               ? trials->session->result->case_count - 1
               : 0;
}
