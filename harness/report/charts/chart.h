/* A chart before it is drawn: numbers in base units, and plain text. The
 * files beside this make them from a result, and svg.c draws them. */
#ifndef GCBENCH_REPORT_CHARTS_CHART_H
#define GCBENCH_REPORT_CHARTS_CHART_H

#include "harness/base/text.h"
#include "harness/model/metric.h"

struct tick {
    double value;
    struct brief label;
};

struct axis {
    const char *title; /* Not owned. */
    enum metric_unit unit;
    bool logarithmic;   /* Granted only if the values lie far enough apart. */
    bool floating;      /* Need not start at zero. */
    double reach;       /* The axis goes at least this far. */
    double rule;        /* If above zero, a dashed line crosses it here. */
    struct tick *ticks; /* Rising; in place of round numbers. */
    size_t tick_count;
};

/* `low` and `high` are NaN if there is no interval. */
struct point {
    double x, y, low, high;
};

enum series_style {
    SERIES_CURVE, /* A marker on each point, joined. */
    SERIES_LINE,
    SERIES_DASHED,
    SERIES_DOTTED,
    SERIES_MARKERS,
    SERIES_RINGS,
    SERIES_AREA /* Filled down to the axis. */
};

struct series {
    char *label;
    const char *allocator; /* Chooses its colour; NULL for none. Not owned. */
    enum series_style style;
    unsigned area_colour;
    struct point *points;
    size_t point_count;
    struct point *events; /* Marked with a stroke across the line. */
    size_t event_count;
};

struct chart_row {
    char *label, *figure;
    const char *allocator; /* As in a series. */
    bool alarming;
    double value, low, high; /* NaN for what there is not. */
    double *dots;
    size_t dot_count;
};

/* Either rows along `x`, or series over `x` and `y`. */
struct chart {
    char *title;
    struct axis x, y;
    struct chart_row *rows;
    size_t row_count;
    struct series *series;
    size_t series_count;
};

/* The charts of one kind. It keeps a page's worth, and counts the rest. */
struct gallery {
    struct chart *charts;
    size_t chart_count, left_out;
};

/* Copies `label` and `figure`. The row lasts until the next is added. */
struct chart_row *chart_add_row(struct chart *chart, const char *label,
                                const char *figure);

/* Copies `label`. The series lasts until the next is added. */
struct series *chart_add_series(struct chart *chart, const char *label,
                                const char *allocator, enum series_style style);

/* Passes over a point that is not finite. `error` may be NaN. */
void series_add(struct series *series, double x, double y, double error);
void axis_add_tick(struct axis *axis, double value, const char *label);

/* Takes over `chart`, and drops it if it has no data. */
void gallery_add(struct gallery *gallery, struct chart *chart);
void gallery_release(struct gallery *gallery);

#endif
