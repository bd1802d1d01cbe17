#include "harness/report/charts/chart.h"

#include <math.h>

enum { MAX_CHARTS = 48 };

struct chart_row *chart_add_row(struct chart *chart, const char *label,
                                const char *figure)
{
    struct chart_row *row = APPEND(chart->rows, chart->row_count);
    *row = (struct chart_row){text_copy(label), text_copy(figure), .value = NAN,
                              .low = NAN, .high = NAN};
    return row;
}

struct series *chart_add_series(struct chart *chart, const char *label,
                                const char *allocator, enum series_style style)
{
    struct series *series = APPEND(chart->series, chart->series_count);
    *series = (struct series){text_copy(label), allocator, style};
    return series;
}

void series_add(struct series *series, double x, double y, double error)
{
    if (isfinite(x) && isfinite(y))
        *APPEND(series->points, series->point_count) =
            (struct point){x, y, y - error, y + error};
}

void axis_add_tick(struct axis *axis, double value, const char *label)
{
    *APPEND(axis->ticks, axis->tick_count) =
        (struct tick){value, brief_format("%s", label)};
}

static void chart_release(struct chart *chart)
{
    for (size_t i = 0; i < chart->row_count; i++) {
        free(chart->rows[i].label);
        free(chart->rows[i].figure);
        free(chart->rows[i].dots);
    }
    for (size_t i = 0; i < chart->series_count; i++) {
        free(chart->series[i].label);
        free(chart->series[i].points);
        free(chart->series[i].events);
    }
    free(chart->title);
    free(chart->x.ticks);
    free(chart->y.ticks);
    free(chart->rows);
    free(chart->series);
}

static bool has_data(const struct chart *chart)
{
    bool any = false;
    for (size_t i = 0; i < chart->row_count; i++)
        any |= isfinite(chart->rows[i].value) || chart->rows[i].dot_count > 0;
    for (size_t i = 0; i < chart->series_count; i++)
        any |= chart->series[i].point_count > 0;
    return any;
}

void gallery_add(struct gallery *gallery, struct chart *chart)
{
    if (has_data(chart) && gallery->chart_count < MAX_CHARTS) {
        *APPEND(gallery->charts, gallery->chart_count) = *chart;
    } else {
        gallery->left_out += has_data(chart);
        chart_release(chart);
    }
    *chart = (struct chart){0};
}

void gallery_release(struct gallery *gallery)
{
    for (size_t i = 0; i < gallery->chart_count; i++)
        chart_release(&gallery->charts[i]);
    free(gallery->charts);
    *gallery = (struct gallery){0};
}
