#include "harness/trace/live_curve.h"

#include "harness/stats/trend.h"

void live_curve_add(struct live_curve *curve, uint64_t live_bytes)
{
    if (curve->events++ % (UINT64_C(1) << curve->halvings) != 0)
        return;
    if (curve->count == LIVE_CURVE_POINTS) {
        curve->count /= 2;
        curve->halvings++;
        for (size_t i = 0; i < curve->count; i++)
            curve->bytes[i] = curve->bytes[2 * i];
    }
    curve->bytes[curve->count++] = (double)live_bytes;
}

enum live_course live_curve_course(const struct live_curve *curve)
{
    double progress[LIVE_CURVE_POINTS];
    for (size_t i = 0; i < curve->count; i++)
        progress[i] = (double)i;
    enum trend_kind kind =
        trend_of(progress, curve->bytes, curve->count, TREND_LIVE_FLOOR, 0.999)
            .kind;
    if (kind == TREND_GROWING)
        return LIVE_GROWING;
    return kind == TREND_FLAT || kind == TREND_TOO_SHORT ? LIVE_FLAT
                                                         : LIVE_UNSETTLED;
}
