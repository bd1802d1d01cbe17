/* Places values along an axis, and chooses ticks whose labels cannot meet,
 * even on a phone. */
#ifndef GCBENCH_REPORT_CHARTS_SCALE_H
#define GCBENCH_REPORT_CHARTS_SCALE_H

#include "harness/report/charts/chart.h"

enum { SCALE_MAX_TICKS = 8 };

struct scale {
    bool logarithmic;
    double low, high; /* The ends; their logarithms if it is logarithmic. */
    struct tick ticks[SCALE_MAX_TICKS];
    size_t tick_count;
};

/* What an axis must show. Start from EXTENT_EMPTY. */
struct extent {
    double least, most;     /* Of values. */
    double lowest, highest; /* Of their intervals, which may be cut. */
};

#define EXTENT_EMPTY ((struct extent){NAN, NAN, NAN, NAN})

/* Any of the three may be NaN. */
void extent_add(struct extent *extent, double value, double low, double high);

struct scale scale_of(const struct axis *axis, struct extent extent);

/* From 0 at one end to 1 at the other, and beyond for a value outside. */
double scale_share(const struct scale *scale, double value);

#endif
