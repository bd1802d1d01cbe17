#include "harness/program/leak_watch.h"

#include <signal.h>

#include "harness/inspect/breakdown.h"
#include "harness/inspect/sites.h"
#include "harness/process/suspend.h"
#include "harness/stats/trend.h"

/* Readings are dense at first, so that a program that ends early has enough. So
 * are snapshots, of which those that are kept reach back past a third of the
 * run. */
enum { EVEN_READINGS = 200, EARLY_READINGS = 24, SNAPSHOT_GAP_DIVISOR = 10 };
#define LEAST_SNAPSHOT_GAP_NS (50 * MS_NS)

/* A reading can hold the program up, so the watch then rests this many times as
 * long, if that leaves it enough readings. */
enum { READING_REST = 10, FEWEST_READINGS = 48 };

/* A scan for pointers takes about a nanosecond a byte. Besides the one at the
 * end, there are a few for a program that ends by itself. */
enum { SCAN_REST_NS_PER_BYTE = 20 };

/* A process has no tracker just after it starts, and a count can be wrong for
 * an instant. */
#define LASTING_BLINDNESS_NS (150 * MS_NS)

static void note_blindness(struct leak_watch *watch, struct fork *fork,
                           const struct reading *reading, int64_t elapsed_ns)
{
    if (reading->blindness != watch->last.blindness ||
        reading->blind_to != watch->last.blind_to)
        watch->blind_since_ns = elapsed_ns;
    bool has_passed =
        (double)watch->blind_until_ns < TREND_WARMUP_SHARE * (double)elapsed_ns;
    if (reading->blindness != BLIND_TO_NOTHING &&
        elapsed_ns - watch->blind_since_ns >= LASTING_BLINDNESS_NS) {
        watch->blind_until_ns = elapsed_ns;
        if (fork->miscounted != MAYBE_YES) {
            free(fork->blind_spot);
            fork->blind_spot = reading_explain(reading);
        }
        if (reading->blindness == BLIND_MISCOUNT)
            fork->miscounted = MAYBE_YES;
    } else if (has_passed && fork->miscounted != MAYBE_YES) {
        text_replace(&fork->blind_spot, NULL);
    }
}

static void add_vitals(struct fork *fork, const struct reading *reading,
                       int64_t elapsed_ns, int64_t rss_bytes)
{
    struct vitals *vitals =
        APPEND_SHAPED(vitals_shape, fork->vitals, fork->vitals_count);
    vitals->at_ns = elapsed_ns;
    vitals->rss_bytes =
        reading->has_parts ? reading->parts.rss_bytes : rss_bytes;
    vitals->live_bytes = reading->held_bytes;
    vitals->mapped_bytes = reading->mapped_bytes;
    vitals->counts = reading->counts > 0 ? reading->counts : UNKNOWN;
    if (reading->has_parts) {
        vitals->parts = shape_new(&parts_shape);
        *vitals->parts = reading->parts;
    }
}

static void take_reading(struct leak_watch *watch, struct fork *fork,
                         struct family family, int64_t elapsed_ns,
                         int64_t rss_bytes)
{
    bool with_stacks = watch->is_over || elapsed_ns >= watch->next_snapshot_ns;
    bool scans =
        !watch->breaks_down &&
        (watch->is_over ||
         (with_stacks &&
          elapsed_ns - watch->last_scan_ns >
              GREATER(elapsed_ns / 3, SCAN_REST_NS_PER_BYTE * rss_bytes)));
    if (with_stacks) {
        stacks_begin_snapshot(&watch->stacks, elapsed_ns);
        watch->next_snapshot_ns =
            elapsed_ns +
            GREATER(elapsed_ns / SNAPSHOT_GAP_DIVISOR, LEAST_SNAPSHOT_GAP_NS);
    }
    if (scans)
        watch->last_scan_ns = elapsed_ns;
    struct reading reading =
        reading_take(family, with_stacks ? &watch->stacks : NULL, scans);
    note_blindness(watch, fork, &reading, elapsed_ns);
    watch->last = reading;
    watch->readings++;
    watch->most_tracker_bytes =
        GREATER(watch->most_tracker_bytes, reading.tracker_bytes);
    if (reading.held_bytes != UNKNOWN || reading.blindness != BLIND_TO_NOTHING)
        add_vitals(fork, &reading, elapsed_ns,
                   GREATER(rss_bytes - reading.tracker_bytes, 0));

    int64_t cost_ns =
        scans ? 0 : suspend_clock_ns() - watch->start_ns - elapsed_ns;
    int64_t gap_ns = LESSER(watch->duration_ns / EVEN_READINGS,
                            elapsed_ns / EARLY_READINGS),
            rest_ns = LESSER(READING_REST * cost_ns,
                             watch->duration_ns / FEWEST_READINGS);
    /* Two readings must fall within the second for which a server's RSS has
     * settled. */
    if (watch->breaks_down && watch->is_server) {
        gap_ns = LESSER(gap_ns, 300 * MS_NS);
        rest_ns = LESSER(rest_ns, 400 * MS_NS);
    }
    watch->next_reading_ns = elapsed_ns + GREATER(gap_ns, rest_ns);
}

int64_t leak_watch_tick(struct leak_watch *watch, struct intake *intake,
                        struct family family, int64_t rss_bytes)
{
    if (intake->part != INTAKE_MEASURING || watch->is_over)
        return rss_bytes;
    if (!watch->start_ns)
        watch->start_ns = suspend_clock_ns();
    int64_t elapsed_ns = suspend_clock_ns() - watch->start_ns;
    /* A busy machine must not leave a soak too few readings for a trend. */
    watch->is_over = elapsed_ns >= watch->duration_ns &&
                     (watch->breaks_down || watch->readings >= EARLY_READINGS);
    if (rss_bytes > 0 &&
        (elapsed_ns >= watch->next_reading_ns || watch->is_over))
        take_reading(watch, &intake->fork, family, elapsed_ns, rss_bytes);
    if (watch->is_over) {
        intake->part = INTAKE_MEASURED;
        kill(intake->pid, SIGUSR1);
    }
    return GREATER(rss_bytes - watch->last.tracker_bytes, 0);
}

/* The first reading since the collector last counted. There must be some. */
static size_t first_stale(const struct fork *fork)
{
    size_t first = fork->vitals_count - 1;
    while (first > 0 &&
           fork->vitals[first - 1].counts >= fork->vitals[first].counts)
        first--;
    return first;
}

/* The readings since the program's own last collection get the count that came
 * after them. A soak would take more live data there for a jump, so its
 * diagnosis weighs that apart. Less proves nothing if the program was ending.
 * Returns the bytes that are left in doubt. */
static int64_t apply_recount(const struct leak_watch *watch, struct fork *fork)
{
    int64_t more_bytes = fork->recounted_bytes - fork->reachable_bytes;
    if (fork->recounted_bytes == UNKNOWN || fork->vitals_count == 0 ||
        (more_bytes > 0 && !watch->breaks_down))
        return 0;
    if (more_bytes < 0 && fork->recounted_at_exit == MAYBE_YES)
        return -more_bytes;
    for (size_t i = first_stale(fork); i < fork->vitals_count; i++)
        if (fork->vitals[i].parts)
            fork->vitals[i].live_bytes +=
                parts_add_reachable(fork->vitals[i].parts, more_bytes);
    return 0;
}

int64_t leak_watch_recount_ns(const struct fork *fork)
{
    if (fork->recounted_at_exit != MAYBE_YES || fork->vitals_count == 0)
        return 0;
    int64_t stale_since_ns = fork->vitals[first_stale(fork)].at_ns,
            end_ns = fork->vitals[fork->vitals_count - 1].at_ns;
    return stale_since_ns < end_ns / 4 * 3 ? (stale_since_ns + end_ns) / 2 : 0;
}

void leak_watch_finish(struct leak_watch *watch, struct intake *intake)
{
    struct fork *fork = &intake->fork;
    int64_t doubtful_bytes = apply_recount(watch, fork);
    if (fork->peak_rss_bytes > watch->most_tracker_bytes)
        fork->peak_rss_bytes -= watch->most_tracker_bytes;
    for (size_t i = 0; i < fork->vitals_count; i++)
        fork->peak_live_bytes =
            GREATER(fork->peak_live_bytes, fork->vitals[i].live_bytes);
    const char *unseen = words_value(&intake->doubts, "unseen-calls");
    if (unseen)
        text_replace(&fork->blind_spot, unseen);
    if (!watch->breaks_down && !watch->is_over && intake->done &&
        fork->vitals_count > 0)
        intake_doubt(
            intake, "ended-early",
            "the program ended by itself after %s, so the diagnosis is of that "
            "time alone",
            units_time((double)fork->vitals[fork->vitals_count - 1].at_ns)
                .text);
    if (fork->miscounted != MAYBE_YES && watch->breaks_down)
        intake->breakdown =
            breakdown_of(fork, &watch->stacks,
                         watch->is_server && fork->kept_rss_bytes != UNKNOWN);
    else if (fork->miscounted != MAYBE_YES)
        sites_find(fork, &watch->stacks);
    struct breakdown *breakdown = intake->breakdown;
    if (breakdown && leak_watch_recount_ns(fork) &&
        doubtful_bytes > breakdown->typical.rss_bytes / 20)
        breakdown->doubtful_bytes =
            LESSER(doubtful_bytes, breakdown->typical.live_bytes);
    stacks_release(&watch->stacks);
}
