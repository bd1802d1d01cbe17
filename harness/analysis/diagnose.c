#include "harness/analysis/diagnose.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/stats/trend.h"

/* A program is read at any moment, and so at times with a request in flight. A
 * leak shows in the least of a few readings too, and that does not. */
static void keep_lower_edge(double *bytes, size_t count)
{
    for (size_t i = 0; i + 2 < count; i++)
        bytes[i] = fmin(bytes[i], fmin(bytes[i + 1], bytes[i + 2]));
    for (size_t i = GREATER(count, 3) - 2; i < count; i++)
        bytes[i] = fmin(bytes[i], bytes[i - 1]);
}

static struct trend trend_of_vitals(const struct fork *fork, bool of_live,
                                    double confidence)
{
    double *seconds = memory_new(fork->vitals_count, sizeof *seconds),
           *bytes = memory_new(fork->vitals_count, sizeof *bytes);
    double *passes = memory_new(fork->vitals_count, sizeof *passes);
    size_t count = 0;
    for (const struct vitals *at = fork->vitals;
         at < fork->vitals + fork->vitals_count; at++) {
        seconds[count] = (double)at->at_ns / (double)SECOND_NS;
        passes[count] =
            at->passes == UNKNOWN ? seconds[count] : (double)at->passes;
        bytes[count] = (double)(of_live ? at->live_bytes : at->rss_bytes);
        count += bytes[count] >= 0;
    }
    if (of_live && count > 0 && fork->vitals->passes == UNKNOWN)
        keep_lower_edge(bytes, count);
    struct trend_floor floor = of_live ? TREND_LIVE_FLOOR : TREND_RSS_FLOOR;
    struct trend trend = trend_of(seconds, bytes, count, floor, confidence);
    /* Judged against work done: a collector slows as its heap fills, and by the
     * clock the leak would seem to be levelling off. */
    trend.kind = trend_of(passes, bytes, count, floor, confidence).kind;
    free(passes);
    free(seconds);
    free(bytes);
    return trend;
}

static const struct holder *fastest_growing(const struct fork *fork)
{
    const struct holder *most = fork->holders;
    for (size_t i = 1; i < fork->holder_count; i++)
        if (fork->holders[i].live_bytes - fork->holders[i].first_bytes >
            most->live_bytes - most->first_bytes)
            most = &fork->holders[i];
    return most;
}

static const char *why_unsure(struct trend live, struct trend rss,
                              bool reached_limit, bool is_program)
{
    if (reached_limit && is_program)
        return "the limit was reached before a trend was clear; raise it";
    if (is_program &&
        (live.kind == TREND_TOO_SHORT || rss.kind == TREND_TOO_SHORT))
        return "the run was too short to see a trend; raise --duration, or "
               "give the program more to do";
    if (reached_limit)
        return "the limit was reached before a trend was clear; raise it, or "
               "lower --live";
    if (live.kind == TREND_TOO_SHORT || rss.kind == TREND_TOO_SHORT)
        return "too few passes to see a trend; raise --duration, or lower "
               "--live";
    if (live.kind == TREND_CREEPING || rss.kind == TREND_CREEPING)
        return "memory is creeping up, as yet by too little to call it growth; "
               "raise --duration";
    return "memory was still settling when the run ended; raise --duration";
}

static void blame_sites(struct diagnosis *diagnosis, const struct fork *fork)
{
    diagnosis->verdict = DIAGNOSIS_PROGRAM_LEAK;
    for (const struct site *site = fork->sites;
         site < fork->sites + fork->site_count; site++)
        *APPEND(diagnosis->sites, diagnosis->site_count) =
            (struct site){text_copy(site->function), text_copy(site->location),
                          text_copy(site->callers),
                          site->growth_bytes_per_second, site->live_bytes};
    if (fork->site_count == 0) {
        diagnosis->message =
            text_copy("live data keeps growing, and no allocator can fix that; "
                      "no one function stood out in the samples, so raise "
                      "--duration to find where");
        return;
    }
    const char *location = fork->sites->location;
    diagnosis->holder = text_copy(fork->sites->function);
    diagnosis->message = text_format("live data keeps growing, allocated by "
                                     "%s%s%s; no allocator can fix that",
                                     diagnosis->holder, location ? " at " : "",
                                     location ? text_file_name(location) : "");
}

static void decide(struct diagnosis *diagnosis, const struct bench_case *bench,
                   struct trend live, struct trend rss, bool reached_limit)
{
    const struct fork *fork = bench->forks;
    bool is_program = text_equal(bench->workload, PROGRAM_WORKLOAD_NAME);
    if (live.kind == TREND_GROWING && fork->holder_count > 0) {
        diagnosis->verdict = DIAGNOSIS_PROGRAM_LEAK;
        diagnosis->holder = text_copy(fastest_growing(fork)->name);
        diagnosis->message = text_format("live data keeps growing, held by the "
                                         "%s; no allocator can fix that",
                                         diagnosis->holder);
    } else if (live.kind == TREND_GROWING) {
        blame_sites(diagnosis, fork);
    } else if (live.kind == TREND_FLAT && rss.kind == TREND_GROWING) {
        diagnosis->verdict = DIAGNOSIS_ALLOCATOR_GROWTH;
        diagnosis->message =
            text_format("resident memory keeps growing while live data does "
                        "not; try other settings, or another allocator%s",
                        is_program ? ". If it grows on all, look for memory "
                                     "that the program maps by itself"
                                   : "");
    } else if (live.kind == TREND_FLAT && rss.kind == TREND_FLAT &&
               !reached_limit) {
        diagnosis->verdict = DIAGNOSIS_STABLE;
        diagnosis->message =
            text_copy("neither live data nor resident memory kept growing");
    } else {
        diagnosis->verdict = DIAGNOSIS_INCONCLUSIVE;
        diagnosis->message =
            text_copy(why_unsure(live, rss, reached_limit, is_program));
    }
}

/* Each pass frees what the trace leaves, so its leak shows only within it,
 * where there is no clock. Returns whether that replaced the diagnosis. */
static bool judge_trace(struct diagnosis *diagnosis,
                        const struct trace_record *trace)
{
    bool leaks = trace->live_data == LIVE_GROWING;
    if (!leaks && (trace->live_data != LIVE_UNSETTLED ||
                   diagnosis->verdict != DIAGNOSIS_STABLE))
        return false;
    free(diagnosis->message);
    struct brief left = units_bytes((double)trace->left_bytes);
    if (leaks) {
        diagnosis->verdict = DIAGNOSIS_PROGRAM_LEAK;
        diagnosis->message =
            text_format("live data keeps growing over the trace, to %s at its "
                        "end; no allocator can fix that",
                        left.text);
    } else {
        diagnosis->verdict = DIAGNOSIS_INCONCLUSIVE;
        diagnosis->message = text_format(
            "the allocator's memory does not grow, but the trace's own live "
            "data was still rising, at %s, when it ended; record for longer",
            left.text);
    }
    return true;
}

void diagnose_case(struct bench_case *bench, int64_t limit_bytes,
                   double confidence)
{
    bool reached_limit = case_ran_out(bench);
    if (bench->fork_count == 0 || (case_failed(bench) && !reached_limit))
        return;
    const struct fork *fork = bench->forks;
    struct trend live = trend_of_vitals(fork, true, confidence),
                 rss = trend_of_vitals(fork, false, confidence);
    struct diagnosis *diagnosis = bench->diagnosis =
        shape_new(&diagnosis_shape);
    decide(diagnosis, bench, live, rss, reached_limit);
    if (bench->trace && judge_trace(diagnosis, bench->trace)) {
        diagnosis->limit_bytes = limit_bytes;
        return;
    }

    struct slope slope =
        (diagnosis->verdict == DIAGNOSIS_PROGRAM_LEAK ? live : rss)
            .bytes_per_second;
    /* In the bytes that were asked for, as a workload's are. */
    double rounding =
        diagnosis->verdict == DIAGNOSIS_PROGRAM_LEAK && fork->rounding > 1
            ? fork->rounding
            : 1;
    diagnosis->growth_bytes_per_second = slope.value / rounding;
    diagnosis->low = (slope.value - slope.error) / rounding;
    diagnosis->high = (slope.value + slope.error) / rounding;
    diagnosis->limit_bytes = limit_bytes;
    if (reached_limit) {
        diagnosis->until_limit_ns = 0;
    } else if (diagnosis_is_alarm(diagnosis)) {
        /* A leak may still be filling memory that is already resident. */
        double room_bytes =
            (double)(limit_bytes -
                     fork->vitals[fork->vitals_count - 1].rss_bytes);
        double seconds =
            fmax(room_bytes, 0) / fmax(rss.bytes_per_second.value, slope.value);
        diagnosis->until_limit_ns = (int64_t)fmin(seconds * (double)SECOND_NS,
                                                  (double)MAX_EXACT_INTEGER);
    }
}
