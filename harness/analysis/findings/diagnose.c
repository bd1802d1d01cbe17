#include "harness/analysis/findings/diagnose.h"

#include <math.h>

#include "harness/analysis/findings/growth.h"
#include "harness/base/text.h"

struct evidence {
    const struct fork *fork;
    const struct trend *trends; /* By enum growth_series. */
    bool is_program, reached_limit;
};

static bool grows(const struct evidence *evidence, enum growth_series series)
{
    return evidence->trends[series].kind == TREND_GROWING;
}

static bool is_flat(const struct evidence *evidence, enum growth_series series)
{
    return evidence->trends[series].kind == TREND_FLAT;
}

static double rise_bytes(const struct evidence *evidence,
                         enum growth_series series)
{
    return evidence->trends[series].rise_bytes;
}

/* Takes over `message`. */
static void conclude(struct diagnosis *diagnosis,
                     enum diagnosis_verdict verdict, enum growing_part part,
                     struct slope slope, char *message)
{
    diagnosis->verdict = verdict;
    diagnosis->part = part;
    diagnosis->growth_bytes_per_second = slope.value;
    diagnosis->low = slope.value - slope.error;
    diagnosis->high = slope.value + slope.error;
    diagnosis->message = message;
}

/* Of a program with a collector: its live data is as of its own collections. */
static bool collects_seldom(const struct fork *fork)
{
    enum { FEWEST_COUNTS = 3 };
    const struct vitals *first = fork->vitals,
                        *last = END_OF(first, fork->vitals_count);
    if (first == last-- || last->counts == UNKNOWN)
        return false;
    while ((double)first->at_ns < TREND_WARMUP_SHARE * (double)last->at_ns)
        first++;
    return last->counts - first->counts < FEWEST_COUNTS;
}

/* Whether one more collection found far more alive than the program's own had.
 */
static bool hid_live_data(const struct fork *fork)
{
    if (fork->recounted_bytes == UNKNOWN || fork->vitals_count == 0)
        return false;
    int64_t most_bytes = 0,
            last_bytes = fork->vitals[fork->vitals_count - 1].live_bytes;
    for (size_t i = 0; i < fork->vitals_count; i++)
        most_bytes = GREATER(most_bytes, fork->vitals[i].live_bytes);
    return last_bytes + fork->recounted_bytes - fork->reachable_bytes >
           most_bytes + GREATER(most_bytes / 10, (int64_t)(256 * KIB));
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

/* Names the first site of that kind as the holder, and returns it; or NULL. */
static const struct site *blame_site(struct diagnosis *diagnosis,
                                     enum site_kind kind, char **message,
                                     const char *verb)
{
    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const struct site *site = &diagnosis->sites[i];
        if (site->kind != kind)
            continue;
        diagnosis->holder = text_copy(site->function);
        text_append(message, ", ", "%s by %s%s%s", verb, site->function,
                    site->location ? " at " : "",
                    site->location ? text_file_name(site->location) : "");
        return site;
    }
    return NULL;
}

static void blame_live_data(struct diagnosis *diagnosis,
                            const struct fork *fork, struct slope slope)
{
    char *message = text_copy("live data keeps growing");
    const struct site *site =
        blame_site(diagnosis, SITE_BLOCKS, &message, "allocated");
    if (fork->holder_count > 0) {
        diagnosis->holder = text_copy(fastest_growing(fork)->name);
        text_append(&message, ", ", "held by the %s", diagnosis->holder);
    }
    const struct vitals *last = &fork->vitals[fork->vitals_count - 1];
    if (fork->finalized_bytes > last->live_bytes / 4)
        text_append(&message, "; ",
                    "these are malloc's blocks, which pile up until finalizers "
                    "run. One more collection freed %s of them, but the "
                    "collector sees only their small owners, and so waits. "
                    "Free them explicitly, or collect periodically",
                    units_bytes((double)fork->finalized_bytes).text);
    else if (fork->finalizers_waited == MAYBE_YES && collects_seldom(fork))
        text_append(
            &message, "; ",
            "the collector has hardly run, and finalizers were waiting for it, "
            "so these may be malloc's blocks that pile up until they run. If "
            "so, free them explicitly, or collect periodically");
    else
        text_append(
            &message, "; ", "%s",
            !diagnosis->holder
                ? "no allocator can fix that. No one function stood out in the "
                  "samples, so raise --duration to find where"
            : !site || site->lost == MAYBE_UNKNOWN ? "no allocator can fix that"
            : site->lost == MAYBE_YES
                ? "nothing points to those blocks, so they are lost. No "
                  "allocator "
                  "can fix that"
                : "the program still points to those blocks, so this is a leak "
                  "or "
                  "a cache that is not yet full. No allocator can fix that");
    /* In the bytes that were asked for, as a workload's are. */
    double rounding = fork->rounding > 1 ? fork->rounding : 1;
    conclude(diagnosis, DIAGNOSIS_PROGRAM_LEAK, GROWING_LIVE,
             (struct slope){slope.value / rounding, slope.error / rounding},
             message);
}

static void blame_maps(struct diagnosis *diagnosis,
                       const struct evidence *evidence, bool of_stacks)
{
    char *message = text_copy(
        of_stacks ? "the stacks of its threads keep growing"
                  : "memory that the program maps itself keeps growing");
    blame_site(diagnosis, of_stacks ? SITE_STACKS : SITE_MAPS, &message,
               of_stacks ? "started" : "mapped");
    text_append(&message, "; ", "%s. No allocator can fix that",
                of_stacks ? "look for threads that never end, or are neither "
                            "joined nor detached"
                          : "this is a leak or a cache that is not yet full, "
                            "and a runtime's own objects live there");
    conclude(diagnosis, DIAGNOSIS_PROGRAM_LEAK,
             of_stacks ? GROWING_STACKS : GROWING_OWN_MAPS,
             evidence->trends[of_stacks ? SERIES_OF_STACKS : SERIES_OF_OWN_MAPS]
                 .bytes_per_second,
             message);
}

/* Pages that processes stop sharing, and blocks that are first touched late,
 * add to RSS only up to a bound. So more must be held as well. */
static enum growth_series find_leaking_series(const struct evidence *evidence)
{
    enum growth_series worst = GROWTH_SERIES;
    if (grows(evidence, SERIES_OF_BLOCKS) &&
        rise_bytes(evidence, SERIES_OF_HELD) >
            rise_bytes(evidence, SERIES_OF_BLOCKS) / 3)
        worst = SERIES_OF_BLOCKS;
    if (grows(evidence, SERIES_OF_HELD) &&
        (worst == GROWTH_SERIES ||
         evidence->trends[SERIES_OF_HELD].bytes_per_second.error <
             evidence->trends[worst].bytes_per_second.error))
        worst = SERIES_OF_HELD;
    const enum growth_series maps[] = {SERIES_OF_OWN_MAPS, SERIES_OF_STACKS};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        if (grows(evidence, maps[i]) &&
            rise_bytes(evidence, SERIES_OF_MAPPED) >
                rise_bytes(evidence, maps[i]) / 2 &&
            (worst == GROWTH_SERIES ||
             rise_bytes(evidence, maps[i]) > rise_bytes(evidence, worst)))
            worst = maps[i];
    return worst;
}

/* Lost blocks are a leak whatever else the heap does. */
static bool blame_program(struct diagnosis *diagnosis,
                          const struct evidence *evidence)
{
    const struct fork *fork = evidence->fork;
    enum growth_series series = find_leaking_series(evidence);
    if (series == SERIES_OF_OWN_MAPS || series == SERIES_OF_STACKS) {
        blame_maps(diagnosis, evidence, series == SERIES_OF_STACKS);
    } else if (series != GROWTH_SERIES) {
        blame_live_data(diagnosis, fork,
                        evidence->trends[series].bytes_per_second);
    } else if (fork->site_count > 0 && fork->sites->lost == MAYBE_YES) {
        blame_live_data(diagnosis, fork, (struct slope){NAN, NAN});
        diagnosis->growth_bytes_per_second =
            fork->sites->growth_bytes_per_second;
    }
    return diagnosis->message != NULL;
}

/* Until the collector runs, garbage cannot be told from what it keeps. */
static bool is_uncollected(const struct evidence *evidence)
{
    const struct memory_parts *start = growth_parts_at_start(evidence->fork),
                              *end = growth_parts_at_end(evidence->fork);
    return start && end && collects_seldom(evidence->fork) &&
           !is_flat(evidence, SERIES_OF_RSS) &&
           end->collector_bytes - start->collector_bytes >
               (end->rss_bytes - start->rss_bytes) / 2;
}

static bool blame_allocator(struct diagnosis *diagnosis,
                            const struct evidence *evidence)
{
    if (!grows(evidence, SERIES_OF_RSS) || evidence->fork->blind_spot ||
        hid_live_data(evidence->fork) || is_uncollected(evidence))
        return false;
    /* A workload maps nothing itself, and counts its own live data exactly. */
    if (!evidence->is_program && is_flat(evidence, SERIES_OF_HELD))
        conclude(diagnosis, DIAGNOSIS_ALLOCATOR_GROWTH, GROWING_RSS,
                 evidence->trends[SERIES_OF_RSS].bytes_per_second,
                 text_copy("resident memory keeps growing while live data does "
                           "not; try other settings, or another allocator"));
    double rss_bytes = rise_bytes(evidence, SERIES_OF_RSS),
           slack_bytes = rise_bytes(evidence, SERIES_OF_SLACK);
    if (grows(evidence, SERIES_OF_SLACK) && slack_bytes > rss_bytes / 2 &&
        (is_flat(evidence, SERIES_OF_HELD) ||
         rise_bytes(evidence, SERIES_OF_HELD) < slack_bytes / 20)) {
        bool is_in_holes =
            rise_bytes(evidence, SERIES_OF_HOLES) > slack_bytes / 2;
        conclude(
            diagnosis, DIAGNOSIS_ALLOCATOR_GROWTH,
            is_in_holes ? GROWING_HOLES : GROWING_IDLE,
            evidence->trends[SERIES_OF_SLACK].bytes_per_second,
            text_copy(is_in_holes
                          ? "the holes between live blocks keep growing while "
                            "live data does not; keep long-lived blocks apart "
                            "from others, or try another allocator"
                          : "the allocator keeps ever more pages that hold no "
                            "block; try other settings, or another allocator"));
    }
    return diagnosis->message != NULL;
}

static const char *why_unsure(const struct evidence *evidence)
{
    enum trend_kind live = evidence->trends[SERIES_OF_HELD].kind,
                    rss = evidence->trends[SERIES_OF_RSS].kind;
    if (evidence->fork->blind_spot)
        return evidence->fork->blind_spot;
    if (hid_live_data(evidence->fork))
        return "one more collection at the end found more live data than any "
               "of the program's own, which were too few to show a trend; "
               "raise --duration";
    if (is_uncollected(evidence))
        return "garbage is filling the collector's heap, which it has hardly "
               "had to collect yet; raise --duration until it has, or give it "
               "a smaller heap";
    if (grows(evidence, SERIES_OF_UNSEEN))
        return "memory grows where no block or map of the program's was seen: "
               "in the allocator's tables, or through "
               "direct system calls. If it grows on every allocator, it is the "
               "program's";
    if (evidence->reached_limit)
        return evidence->is_program
                   ? "the limit was reached before a trend was clear; raise it"
                   : "the limit was reached before a trend was clear; raise "
                     "it, or lower --live";
    if (live == TREND_TOO_SHORT || rss == TREND_TOO_SHORT)
        return evidence->is_program
                   ? "the run was too short to see a trend; raise --duration, "
                     "or give the program more to do"
                   : "too few passes to see a trend; raise --duration, or "
                     "lower --live";
    if (grows(evidence, SERIES_OF_BLOCKS) || grows(evidence, SERIES_OF_DATA) ||
        grows(evidence, SERIES_OF_OWN_MAPS))
        return "the program is still filling memory that it already had, or "
               "that its processes shared; raise --duration until that ends";
    if (live == TREND_CREEPING || rss == TREND_CREEPING)
        return "memory is creeping up, as yet by too little to call it growth; "
               "raise --duration";
    return "memory was still settling when the run ended; raise --duration";
}

static void decide(struct diagnosis *diagnosis, const struct evidence *evidence)
{
    const struct fork *fork = evidence->fork;
    if (fork->miscounted != MAYBE_YES && (blame_program(diagnosis, evidence) ||
                                          blame_allocator(diagnosis, evidence)))
        return;
    bool is_stable =
        is_flat(evidence, SERIES_OF_HELD) && is_flat(evidence, SERIES_OF_RSS) &&
        !evidence->reached_limit && !fork->blind_spot && !hid_live_data(fork);
    conclude(
        diagnosis, is_stable ? DIAGNOSIS_STABLE : DIAGNOSIS_INCONCLUSIVE,
        GROWING_RSS, evidence->trends[SERIES_OF_RSS].bytes_per_second,
        text_copy(is_stable
                      ? "neither live data nor resident memory kept growing"
                      : why_unsure(evidence)));
}

/* NULL unless much of RSS is the allocator's. */
static char *remark_on_bloat(const struct memory_parts *parts)
{
    int64_t idle_bytes = GREATER(parts->idle_bytes - parts->lazy_free_bytes, 0);
    int64_t added_bytes =
        parts->rounding_bytes + parts->holes_bytes + idle_bytes;
    if (added_bytes < GREATER(parts->live_bytes, (int64_t)(8 * MIB)) ||
        added_bytes < parts->rss_bytes / 3)
        return NULL;
    int64_t most_bytes =
        GREATER(GREATER(parts->rounding_bytes, parts->holes_bytes), idle_bytes);
    return text_format(
        "RSS is %.1f times live data: %s of it is %s",
        (double)parts->rss_bytes / (double)GREATER(parts->live_bytes, 1),
        units_bytes((double)most_bytes).text,
        most_bytes == idle_bytes && parts->collector_bytes > idle_bytes / 2
            ? "garbage or free space in the collector's heap"
        : most_bytes == idle_bytes
            ? "idle pages, which a setting or malloc_trim may give back"
        : most_bytes == parts->holes_bytes
            ? "holes, in pages that a few live blocks pin"
            : "rounding of the sizes that the program asks for");
}

static struct memory_parts *copy_parts(const struct memory_parts *parts)
{
    struct memory_parts *copy = parts ? shape_new(&parts_shape) : NULL;
    if (copy)
        *copy = *parts;
    return copy;
}

static void copy_findings(struct diagnosis *diagnosis, const struct fork *fork)
{
    for (size_t i = 0; i < fork->site_count; i++) {
        struct site *site = APPEND(diagnosis->sites, diagnosis->site_count);
        *site = fork->sites[i];
        site->function = text_copy(site->function);
        site->location = text_copy(site->location);
        site->callers = text_copy(site->callers);
    }
    diagnosis->more_sites = fork->more_sites;
    if (fork->miscounted != MAYBE_YES) {
        diagnosis->start = copy_parts(growth_parts_at_start(fork));
        diagnosis->end = copy_parts(growth_parts_at_end(fork));
        if (diagnosis->end && fork->recounted_bytes > fork->reachable_bytes)
            parts_add_reachable(diagnosis->end,
                                fork->recounted_bytes - fork->reachable_bytes);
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
    conclude(diagnosis, diagnosis->verdict, GROWING_LIVE,
             (struct slope){NAN, NAN}, NULL);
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
    struct growth_trends trends = growth_trends_of(fork, confidence);
    struct diagnosis *diagnosis = bench->diagnosis =
        shape_new(&diagnosis_shape);
    diagnosis->limit_bytes = limit_bytes;
    copy_findings(diagnosis, fork);
    decide(diagnosis,
           &(struct evidence){fork, trends.of, bench->command != NULL,
                              reached_limit});
    if (bench->trace && judge_trace(diagnosis, bench->trace))
        return;

    diagnosis->rss_growth_bytes_per_second =
        trends.of[SERIES_OF_RSS].bytes_per_second.value;
    if (diagnosis->end && diagnosis->verdict != DIAGNOSIS_ALLOCATOR_GROWTH &&
        !fork->blind_spot)
        diagnosis->remark = remark_on_bloat(diagnosis->end);
    if (reached_limit) {
        diagnosis->until_limit_ns = 0;
    } else if (diagnosis_is_alarm(diagnosis)) {
        /* A leak may still be filling memory that is already resident. */
        double room_bytes =
            (double)(limit_bytes -
                     fork->vitals[fork->vitals_count - 1].rss_bytes);
        double seconds =
            fmax(room_bytes, 0) / fmax(diagnosis->rss_growth_bytes_per_second,
                                       diagnosis->growth_bytes_per_second);
        diagnosis->until_limit_ns = (int64_t)fmin(seconds * (double)SECOND_NS,
                                                  (double)MAX_EXACT_INTEGER);
    }
}
