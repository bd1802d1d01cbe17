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
    int64_t live_bytes;
    struct live_process {
        int64_t live_bytes;
        uint64_t events; /* Of the trace, up to its own last. */
    } * processes;       /* By their numbers. */
};

/* One event, which changes what is live at `address`. */
void live_curve_add(struct live_curve *curve, uint64_t address,
                    int64_t change_bytes);

/* After the last event. What a process left at its end then counts no further,
 * since the kernel took that back. Returns the live bytes that remain. */
int64_t live_curve_end(struct live_curve *curve);

enum live_course live_curve_course(const struct live_curve *curve);

#endif
