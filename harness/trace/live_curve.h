/* How a trace's live data runs from its first event to its last. */
#ifndef GCBENCH_TRACE_LIVE_CURVE_H
#define GCBENCH_TRACE_LIVE_CURVE_H

#include "harness/model/result.h"

enum { LIVE_CURVE_POINTS = 256 };

/* Starts zeroed. Its points are thinned as events come. */
struct live_curve {
    double bytes[LIVE_CURVE_POINTS];
    size_t count;
    uint64_t events;
    unsigned halvings;
};

void live_curve_add(struct live_curve *curve, uint64_t live_bytes);

enum live_course live_curve_course(const struct live_curve *curve);

#endif
