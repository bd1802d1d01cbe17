#include "harness/stats/trend.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"

enum { MOST_WINDOWS = 8, WIDE_WINDOWS = 4, STEPS_JUDGED = 3 };

/* Growth that slows to less than this share of its pace is levelling off. */
#define LEAST_KEPT_PACE 0.58

struct series {
    const double *seconds, *bytes;
    size_t count;
    size_t first_judged;
    double least_rise_bytes; /* That is neither noise nor below the floor. */
    double
        least_trough_rise_bytes; /* Troughs stray less than other readings. */
    double confidence;
};

/* One reading stands for each window. They are far less correlated than
 * neighbouring readings are. */
struct windows {
    double seconds[MOST_WINDOWS], bytes[MOST_WINDOWS];
    size_t count;
    struct slope slope;
    double least_rise_bytes;
};

static double median_of(const double *values, size_t count)
{
    return summary_of(values, count, 0.5).median;
}

/* How far neighbouring readings usually stray from the series' own pace, or
 * fall, as a sawtooth's troughs do between two readings. */
static double noise_bytes(const double *bytes, size_t count)
{
    double *changes = memory_new(count, sizeof *changes);
    for (size_t i = 0; i + 1 < count; i++)
        changes[i] = bytes[i + 1] - bytes[i];
    double pace = (bytes[count - 1] - bytes[0]) / (double)(count - 1);
    double usual = median_of(changes, count - 1);
    for (size_t i = 0; i + 1 < count; i++)
        changes[i] =
            fabs(changes[i] - (usual > 0 ? fmin(usual, fmax(pace, 0)) : usual));
    /* The lower quartile, which frequent spikes leave alone. */
    gsl_sort(changes, 1, count - 1);
    double noise = changes[(count - 1) / 4];
    free(changes);
    return noise;
}

/* With `by_troughs`, each window's lowest reading, which no spike and no work
 * in flight can raise. Otherwise its median. */
static struct windows cut(const struct series *series, size_t count,
                          bool by_troughs)
{
    struct windows windows = {.count = count,
                              .least_rise_bytes =
                                  by_troughs ? series->least_trough_rise_bytes
                                             : series->least_rise_bytes};
    size_t judged = series->count - series->first_judged;
    for (size_t i = 0; i < count; i++) {
        size_t start = series->first_judged + i * judged / count,
               end = series->first_judged + (i + 1) * judged / count,
               lowest = start;
        for (size_t at = start; at < end; at++)
            if (series->bytes[at] < series->bytes[lowest])
                lowest = at;
        windows.seconds[i] =
            by_troughs ? series->seconds[lowest]
                       : median_of(series->seconds + start, end - start);
        windows.bytes[i] = by_troughs
                               ? series->bytes[lowest]
                               : median_of(series->bytes + start, end - start);
    }
    /* Four points can hardly ever meet a high confidence. */
    windows.slope =
        slope_fit(windows.seconds, windows.bytes, count,
                  count == WIDE_WINDOWS ? fmin(series->confidence, 0.99)
                                        : series->confidence);
    return windows;
}

static double rise_bytes(const struct windows *windows)
{
    return windows->bytes[windows->count - 1] - windows->bytes[0];
}

static double pace(const struct windows *windows, size_t from, size_t to)
{
    return (windows->bytes[to] - windows->bytes[from]) /
           (windows->seconds[to] - windows->seconds[from]);
}

/* Whether the rise is beyond noise, spread over the windows, and goes on. */
static bool rises_steadily(const struct windows *windows)
{
    size_t last = windows->count - 1, middle = windows->count / 2;
    double total = rise_bytes(windows);
    if (!(windows->slope.value > windows->slope.error) ||
        total <= windows->least_rise_bytes)
        return false;
    double largest_step = 0, second_step = 0;
    size_t resting = 0, longest_rest = 0;
    for (size_t i = 1; i <= last; i++) {
        double step = windows->bytes[i] - windows->bytes[i - 1];
        second_step = fmax(second_step, fmin(step, largest_step));
        largest_step = fmax(largest_step, step);
        bool rests = step < total / (double)last / 4;
        if (!rests)
            longest_rest = GREATER(longest_rest, resting);
        resting = rests ? resting + 1 : 0;
    }
    /* A flat end still counts as growth, if earlier flat stretches were as
     * long. */
    return largest_step + second_step < 0.85 * total &&
           resting <= longest_rest &&
           pace(windows, middle, last) >=
               LEAST_KEPT_PACE * pace(windows, 0, middle);
}

/* The same with each step cut down to a few usual ones, so that a jump does not
 * hide a steady rise beside it. */
static struct windows without_jumps(struct windows windows, double confidence)
{
    enum { MOST_USUAL_STEPS = 2 };
    double steps[MOST_WINDOWS];
    for (size_t i = 1; i < windows.count; i++)
        steps[i] = windows.bytes[i] - windows.bytes[i - 1];
    double most_bytes =
        (double)MOST_USUAL_STEPS * median_of(steps + 1, windows.count - 1);
    for (size_t i = 1; i < windows.count; i++)
        windows.bytes[i] = windows.bytes[i - 1] + fmin(steps[i], most_bytes);
    windows.slope =
        slope_fit(windows.seconds, windows.bytes, windows.count, confidence);
    /* This is the third test of the same data, so it needs 8 times the rise. */
    windows.least_rise_bytes *= 8;
    return windows;
}

/* Whether it often falls by much of what it has gained. */
static bool is_sawtooth(const struct series *series, double total_bytes)
{
    int falls = 0;
    for (size_t i = series->first_judged + 2; i < series->count; i++)
        falls += series->bytes[i] < series->bytes[i - 1] - total_bytes / 8 &&
                 series->bytes[i] < series->bytes[i - 2] - total_bytes / 8;
    return falls >= WIDE_WINDOWS - 1;
}

struct step {
    double seconds, bytes;
};

/* The last few lasting jumps of the whole series, the latest first. Returns
 * their number. */
static size_t find_steps(const struct series *series, struct step *steps)
{
    size_t found = 0, last_at = 0;
    double kept = series->bytes[series->count - 1];
    double lowest = gsl_stats_min(series->bytes + series->first_judged, 1,
                                  series->count - series->first_judged);
    double least_bytes = fmax(series->least_rise_bytes, (kept - lowest) / 10);
    for (size_t at = series->count - 1; at-- > 0;) {
        double jump = kept - series->bytes[at];
        kept = fmin(kept, series->bytes[at]);
        bool goes_on = found > 0 && last_at == at + 1;
        if (jump <= (found > 0 ? steps[found - 1].bytes / 8 : least_bytes))
            continue;
        if (!goes_on && found == STEPS_JUDGED)
            break;
        if (!goes_on)
            steps[found++] = (struct step){series->seconds[at + 1], 0};
        steps[found - 1].bytes += jump;
        last_at = at;
    }
    return found;
}

/* A table that doubles steps only once or twice in the judged part of any run,
 * so this looks at the warm-up too. */
static bool rises_in_steps(const struct series *series, struct slope *slope)
{
    struct step steps[STEPS_JUDGED];
    if (find_steps(series, steps) < STEPS_JUDGED ||
        steps[0].seconds < series->seconds[series->first_judged] ||
        steps[STEPS_JUDGED - 1].bytes <= series->least_rise_bytes)
        return false;
    double gap = steps[0].seconds - steps[1].seconds,
           gap_before = steps[1].seconds - steps[2].seconds;
    double growth = steps[0].bytes / steps[1].bytes,
           growth_before = steps[1].bytes / steps[2].bytes;
    double rate = steps[0].bytes / gap,
           rate_before = steps[1].bytes / gap_before;
    double waited = series->seconds[series->count - 1] - steps[0].seconds;
    bool is_regular = growth > 0.8 && growth < 4.5 &&
                      fabs(log(growth / growth_before)) < 0.4 &&
                      fabs(log(rate / rate_before)) < -log(LEAST_KEPT_PACE);
    *slope = (struct slope){rate, fmax(fabs(rate - rate_before), rate / 4)};
    return is_regular && waited < 1.25 * gap * fmax(growth, 1);
}

/* Whether it ends above all that the first half of the judged part reached. */
static bool ends_higher(const struct series *series,
                        const struct windows *troughs, double least_bytes)
{
    double before = 0, end = INFINITY;
    for (size_t i = series->first_judged;
         2 * i <= series->first_judged + series->count; i++)
        before = fmax(before, series->bytes[i]);
    for (size_t i = series->count - 3; i < series->count; i++)
        end = fmin(end, series->bytes[i]);
    return fmax(end, troughs->bytes[troughs->count - 1]) - before > least_bytes;
}

static struct trend judge(const struct series *series, struct trend_floor floor)
{
    struct windows troughs = cut(series, MOST_WINDOWS, true),
                   medians = cut(series, MOST_WINDOWS, false),
                   wide = cut(series, WIDE_WINDOWS, true);
    struct windows smooth = without_jumps(troughs, series->confidence);
    const struct windows *views[] = {&troughs, &medians, &smooth, &wide},
                         *steady = NULL;
    size_t view_count =
        COUNT_OF(views) - !is_sawtooth(series, rise_bytes(&wide));
    for (size_t i = 0; !steady && i < view_count; i++)
        steady = rises_steadily(views[i]) ? views[i] : NULL;
    struct trend trend = {TREND_FLAT, steady ? steady->slope : medians.slope,
                          rise_bytes(steady ? steady : &troughs)};
    double level_bytes = medians.bytes[0];
    struct slope in_steps;
    if (!steady && rises_in_steps(series, &in_steps)) {
        trend.bytes_per_second = in_steps;
        trend.rise_bytes = series->bytes[series->count - 1] - troughs.bytes[0];
    } else if (!steady) {
        double span_seconds =
            medians.seconds[MOST_WINDOWS - 1] - medians.seconds[0];
        struct slope *slope = &trend.bytes_per_second;
        double least_jump_bytes =
            fmax(series->least_rise_bytes, floor.jump_share * level_bytes);
        /* The interval takes in any rate that is too small to be a sign. */
        slope->error =
            fmax(fmax(slope->error, series->least_rise_bytes / span_seconds),
                 fmin(slope->value, least_jump_bytes / span_seconds));
        if (slope->value > slope->error ||
            ends_higher(series, &troughs, least_jump_bytes))
            trend.kind = TREND_UNSETTLED;
        return trend;
    }
    trend.kind = trend.rise_bytes > floor.share * level_bytes ? TREND_GROWING
                                                              : TREND_CREEPING;
    return trend;
}

struct trend trend_of(const double *seconds, const double *bytes, size_t count,
                      struct trend_floor floor, double confidence)
{
    size_t first = 0;
    while (first < count &&
           seconds[first] < seconds[0] + TREND_WARMUP_SHARE *
                                             (seconds[count - 1] - seconds[0]))
        first++;
    if (count - first < MOST_WINDOWS)
        return (struct trend){TREND_TOO_SHORT, {NAN, NAN}, NAN};
    double noise = noise_bytes(bytes + first, count - first);
    struct series series = {seconds,
                            bytes,
                            count,
                            first,
                            fmax(floor.bytes, 3 * noise),
                            fmax(floor.bytes, 1.4 * noise),
                            confidence};
    return judge(&series, floor);
}
