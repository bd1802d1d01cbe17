#include "harness/stats/trend.h"

#include <math.h>

/* The first third is warm-up. The rest is cut into windows, whose medians are
 * far less correlated than the readings and hide most of a sawtooth. */
enum { WINDOWS = 8, LEAST_RISING_STEPS = 5 };
#define WARMUP_SHARE (1.0 / 3)
#define SETTLED_SHARE (2.0 / 3)

/* Whether growth is spread over the windows, and keeps at least half its pace.
 */
static bool is_sustained(const double *seconds, const double *bytes)
{
    double total = bytes[WINDOWS - 1] - bytes[0], largest_step = 0;
    int rising = 0;
    for (int i = 1; i < WINDOWS; i++) {
        rising += bytes[i] > bytes[i - 1];
        largest_step = fmax(largest_step, bytes[i] - bytes[i - 1]);
    }
    int middle = WINDOWS / 2;
    double early = (bytes[middle] - bytes[0]) / (seconds[middle] - seconds[0]);
    double late = (bytes[WINDOWS - 1] - bytes[middle]) /
                  (seconds[WINDOWS - 1] - seconds[middle]);
    return rising >= LEAST_RISING_STEPS && largest_step <= total / 2 &&
           late >= early / 2;
}

/* How far the last third rose above everything before it. */
static double high_water_rise(const double *seconds, const double *bytes,
                              size_t count)
{
    double before = 0, after = 0;
    double boundary =
        seconds[0] + SETTLED_SHARE * (seconds[count - 1] - seconds[0]);
    for (size_t i = 0; i < count; i++) {
        double *highest = seconds[i] <= boundary ? &before : &after;
        *highest = fmax(*highest, bytes[i]);
    }
    return after - before;
}

struct trend trend_of(const double *seconds, const double *bytes, size_t count,
                      struct trend_floor floor, double confidence)
{
    size_t first = 0;
    while (first < count &&
           seconds[first] <
               seconds[0] + WARMUP_SHARE * (seconds[count - 1] - seconds[0]))
        first++;
    size_t judged = count - first;
    if (judged < WINDOWS)
        return (struct trend){TREND_TOO_SHORT, {NAN, NAN}};

    double window_seconds[WINDOWS], window_bytes[WINDOWS];
    for (size_t i = 0; i < WINDOWS; i++) {
        size_t start = first + i * judged / WINDOWS,
               end = first + (i + 1) * judged / WINDOWS;
        window_seconds[i] =
            summary_of(seconds + start, end - start, confidence).median;
        window_bytes[i] =
            summary_of(bytes + start, end - start, confidence).median;
    }
    struct slope slope =
        slope_fit(window_seconds, window_bytes, WINDOWS, confidence);
    double least_rise = fmax(floor.bytes, floor.share * window_bytes[0]);
    double record_rise = high_water_rise(seconds, bytes, count);

    if (slope.value > slope.error && record_rise > 0 &&
        is_sustained(window_seconds, window_bytes))
        return (struct trend){window_bytes[WINDOWS - 1] - window_bytes[0] >
                                      least_rise
                                  ? TREND_GROWING
                                  : TREND_CREEPING,
                              slope};
    return (struct trend){
        record_rise > least_rise ? TREND_UNSETTLED : TREND_FLAT, slope};
}
