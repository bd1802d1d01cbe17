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

/* Each shows all of the chart's values, though it may cut their intervals. */
struct scale scale_across(const struct chart *chart);
struct scale scale_upright(const struct chart *chart);

/* From 0 at one end to 1 at the other, and beyond for a value outside. */
double scale_share(const struct scale *scale, double value);

#endif
