/* A result's main chart as an SVG file that stands alone. It has a fixed size
 * and no style sheet, since the tools that make papers read little CSS. */
#include <math.h>

#include "harness/report/charts/charts.h"
#include "harness/report/charts/palette.h"
#include "harness/report/charts/scale.h"
#include "harness/report/markup.h"

/* In pixels. */
enum {
    WIDTH = 640,
    MARGIN = 24,
    TOP = 44,
    PLOT_LEFT = 88,
    PLOT_HEIGHT = 300,
    ROW_HEIGHT = 44,
    AXIS_HEIGHT = 52,
    KEY_HEIGHT = 20
};
enum { MOST_COLUMNS = 76, MOST_LABEL_COLUMNS = 48 };

#define INK "#1c1f23"
#define GRID "#e2e5e9"
#define DASHES " stroke-dasharray='7 4'"
#define DOTS " stroke-dasharray='2 3'"

/* Those of the HTML page, on white. */
static const char *const colours[PALETTE_COLOURS] = {
    "#0072b2", "#d55e00", "#009e73", "#cc79a7",
    "#e69f00", "#9c9100", "#56b4e9", "#6b6b6b"};

struct figure {
    FILE *out;
    const struct chart *chart;
    struct palette palette;
    struct scale x, y;
    double left, bottom;
};

static double clamped(const struct scale *scale, double value)
{
    return fmin(fmax(scale_share(scale, value), 0), 1);
}

static double across(const struct figure *figure, double x)
{
    return figure->left +
           (WIDTH - 2 * MARGIN - figure->left) * clamped(&figure->x, x);
}

static double down(const struct figure *figure, double y)
{
    return figure->bottom - PLOT_HEIGHT * clamped(&figure->y, y);
}

static const char *colour_of(struct look look)
{
    return look.neutral ? INK : colours[look.colour];
}

static void write_text(FILE *out, double x, double y, const char *attributes,
                       const char *text, size_t columns)
{
    char *cut = text_elide(text ? text : "", columns);
    fprintf(out, "<text x='%.1f' y='%.1f' %s>", x, y, attributes);
    markup_text(out, cut);
    fputs("</text>\n", out);
    free(cut);
}

static void write_line(FILE *out, const char *colour, const char *dashes,
                       double x1, double y1, double x2, double y2)
{
    fprintf(out, "<path d='M%.1f %.1f L%.1f %.1f' stroke='%s'%s/>\n", x1, y1,
            x2, y2, colour, dashes);
}

static void write_marker(FILE *out, enum series_style style, struct look look,
                         double x, double y)
{
    if (style == SERIES_RINGS)
        fprintf(out,
                "<circle cx='%.1f' cy='%.1f' r='8' fill='none' stroke='%s'/>\n",
                x, y, colour_of(look));
    else if (style != SERIES_DASHED && style != SERIES_DOTTED)
        fprintf(out,
                "<path transform='translate(%.1f %.1f)' d='%s' fill='%s'/>\n",
                x, y, palette_shapes[look.shape], colour_of(look));
}

/* An interval that the axis cuts must not look whole. */
static const char *interval_dashes(const struct scale *scale, double low,
                                   double high)
{
    return scale_share(scale, low) < 0 || scale_share(scale, high) > 1 ? DOTS
                                                                       : "";
}

static struct brief axis_title(const struct axis *axis,
                               const struct scale *scale)
{
    return brief_format("%s%s", axis->title ? axis->title : "",
                        scale->logarithmic ? ", log scale" : "");
}

static void write_x_axis(const struct figure *figure)
{
    for (size_t i = 0; i < figure->x.tick_count; i++) {
        double x = across(figure, figure->x.ticks[i].value);
        write_line(figure->out, GRID, "", x, TOP, x, figure->bottom);
        write_text(figure->out, x, figure->bottom + 18, "text-anchor='middle'",
                   figure->x.ticks[i].label.text, MOST_COLUMNS);
    }
    double rule = across(figure, figure->chart->x.rule);
    if (figure->chart->x.rule > 0)
        write_line(figure->out, INK, DASHES, rule, TOP, rule, figure->bottom);
    write_text(figure->out, (figure->left + WIDTH) / 2 - MARGIN,
               figure->bottom + 38, "text-anchor='middle'",
               axis_title(&figure->chart->x, &figure->x).text, MOST_COLUMNS);
}

static void write_y_axis(const struct figure *figure)
{
    for (size_t i = 0; i < figure->y.tick_count; i++) {
        double y = down(figure, figure->y.ticks[i].value);
        write_line(figure->out, GRID, "", figure->left, y, WIDTH - 2 * MARGIN,
                   y);
        write_text(figure->out, figure->left - 8, y + 4, "text-anchor='end'",
                   figure->y.ticks[i].label.text, MOST_COLUMNS);
    }
    write_text(figure->out, -(TOP + PLOT_HEIGHT / 2.0), 20,
               "text-anchor='middle' transform='rotate(-90)'",
               axis_title(&figure->chart->y, &figure->y).text,
               MOST_LABEL_COLUMNS);
}

static void write_row(const struct figure *figure, const struct chart_row *row,
                      double top)
{
    FILE *out = figure->out;
    struct look look = palette_look(&figure->palette, row->allocator);
    write_text(out, figure->left, top + 12, "", row->label, MOST_LABEL_COLUMNS);
    write_text(out, WIDTH - 2 * MARGIN, top + 12, "text-anchor='end'",
               row->figure, MOST_LABEL_COLUMNS);
    for (size_t i = 0; i < row->dot_count; i++)
        if (isfinite(row->dots[i]))
            fprintf(
                out,
                "<circle cx='%.1f' cy='%.1f' r='2' fill='%s' opacity='0.6'/>\n",
                across(figure, row->dots[i]), top + 34, colour_of(look));
    if (!isnan(row->low))
        write_line(out, colour_of(look),
                   interval_dashes(&figure->x, row->low, row->high),
                   across(figure, row->low), top + 23,
                   across(figure, row->high), top + 23);
    if (isfinite(row->value))
        write_marker(out, SERIES_MARKERS, look, across(figure, row->value),
                     top + 23);
}

static void write_series(const struct figure *figure,
                         const struct series *series, double key_y)
{
    FILE *out = figure->out;
    struct look look = palette_look(&figure->palette, series->allocator);
    const char *dashes =
        series->style == SERIES_DASHED || look.dashed ? DASHES : "";
    if (series->style == SERIES_DOTTED)
        dashes = DOTS;
    if (series->style != SERIES_MARKERS && series->style != SERIES_RINGS) {
        fprintf(out, "<polyline fill='none' stroke='%s'%s points='",
                colour_of(look), dashes);
        for (size_t i = 0; i < series->point_count; i++)
            fprintf(out, "%.1f,%.1f ", across(figure, series->points[i].x),
                    down(figure, series->points[i].y));
        fputs("'/>\n", out);
        write_line(out, colour_of(look), dashes, figure->left, key_y,
                   figure->left + 28, key_y);
    }
    for (size_t i = series->style == SERIES_LINE ? series->point_count - 1 : 0;
         i < series->point_count; i++) {
        const struct point *point = &series->points[i];
        double x = across(figure, point->x);
        if (!isnan(point->low))
            write_line(out, colour_of(look),
                       interval_dashes(&figure->y, point->low, point->high), x,
                       down(figure, point->low), x, down(figure, point->high));
        write_marker(out, series->style, look, x, down(figure, point->y));
    }
    write_marker(out, series->style, look, figure->left + 14, key_y);
    write_text(out, figure->left + 36, key_y + 4, "", series->label,
               MOST_COLUMNS);
}

static void write_opening(FILE *out, double height, const char *title)
{
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%.0f' "
            "viewBox='0 0 %d %.0f' font-family='sans-serif' font-size='12' "
            "stroke-width='1.5' fill='" INK
            "'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
            WIDTH, height, WIDTH, height);
    write_text(out, MARGIN, 24, "font-size='14' font-weight='bold'", title,
               MOST_COLUMNS);
}

static void write_chart(FILE *out, const struct chart *chart,
                        const struct report *report)
{
    bool has_rows = chart->row_count > 0;
    struct figure figure = {
        out,
        chart,
        palette_of(report->result),
        scale_across(chart),
        .left = has_rows ? 2 * MARGIN : PLOT_LEFT,
        .bottom = TOP + (has_rows ? (double)chart->row_count * ROW_HEIGHT
                                  : PLOT_HEIGHT)};
    double key_y = figure.bottom + AXIS_HEIGHT;
    size_t keys = 0;
    for (size_t i = 0; i < chart->series_count; i++)
        keys += chart->series[i].point_count > 0;
    bool is_emulated =
        json_is_true(json_object_get(report->result->machine, "emulated"));
    char *title = text_format("%s%s", is_emulated ? "EMULATED. " : "",
                              chart->title && *chart->title
                                  ? chart->title
                                  : report->analysis->benchmarks->name);
    write_opening(out, key_y + (double)keys * KEY_HEIGHT + 12, title);
    free(title);

    write_x_axis(&figure);
    for (size_t i = 0; i < chart->row_count; i++)
        write_row(&figure, &chart->rows[i], TOP + (double)i * ROW_HEIGHT);
    if (!has_rows) {
        figure.y = scale_upright(chart);
        write_y_axis(&figure);
    }
    for (size_t i = 0, drawn = 0; i < chart->series_count; i++)
        if (chart->series[i].point_count > 0)
            write_series(&figure, &chart->series[i],
                         key_y + 10 + (double)drawn++ * KEY_HEIGHT);
    palette_release(&figure.palette);
}

/* The first chart of the first of these that has any. */
static void write_figure(FILE *out, const struct report *report)
{
    void (*const sources[])(struct gallery *, const struct report *) = {
        report->kind->charts.fill, charts_scorecard, charts_sweeps,
        charts_scores};
    struct gallery gallery = {0};
    for (size_t i = 0; gallery.chart_count == 0 && i < COUNT_OF(sources); i++)
        if (sources[i] && (i == 0 || report->kind->ran_plain_rounds))
            sources[i](&gallery, report);
    if (gallery.chart_count > 0 && report->result->case_count > 0)
        write_chart(out, gallery.charts, report);
    else
        write_opening(out, TOP, "This result has nothing to chart.");
    fputs("</svg>\n", out);
    gallery_release(&gallery);
}

const struct format format_svg = {"svg", ".svg", write_figure};
