#include "harness/trace/live_curve.h"

#include "harness/stats/trend.h"
#include "harness/trace/trace_line.h"

enum { PROCESS_NUMBERS = 1 << (64 - TRACE_PROCESS_SHIFT) };

void live_curve_add(struct live_curve *curve, uint64_t address,
                    int64_t change_bytes)
{
    if (!curve->processes)
        curve->processes =
            memory_new(PROCESS_NUMBERS, sizeof *curve->processes);
    struct live_process *process =
        &curve->processes[address >> TRACE_PROCESS_SHIFT];
    process->live_bytes += change_bytes;
    process->events = curve->events + 1;
    curve->live_bytes += change_bytes;
    if (curve->events++ % (UINT64_C(1) << curve->halvings) != 0)
        return;
    if (curve->count == LIVE_CURVE_POINTS) {
        curve->count /= 2;
        curve->halvings++;
        for (size_t i = 0; i < curve->count; i++)
            curve->bytes[i] = curve->bytes[2 * i];
    }
    curve->bytes[curve->count++] = (double)curve->live_bytes;
}

int64_t live_curve_end(struct live_curve *curve)
{
    for (size_t i = 0; curve->processes && i < PROCESS_NUMBERS; i++) {
        const struct live_process *process = &curve->processes[i];
        size_t first_after =
            (size_t)((process->events - 1) >> curve->halvings) + 1;
        if (process->events == 0 || first_after >= curve->count)
            continue;
        curve->live_bytes -= process->live_bytes;
        for (size_t point = first_after; point < curve->count; point++)
            curve->bytes[point] -= (double)process->live_bytes;
    }
    free(curve->processes);
    curve->processes = NULL;
    return curve->live_bytes;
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
