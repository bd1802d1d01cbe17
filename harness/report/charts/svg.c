#include "harness/report/charts/svg.h"

#include <math.h>

#include "harness/report/markup.h"

#define DASHES " stroke-dasharray='7 4'"
#define DOTS " stroke-dasharray='2 3'"

void svg_write_shapes(FILE *out)
{
    fputs("<defs>", out);
    for (size_t i = 0; i < PALETTE_SHAPES; i++)
        fprintf(out, "<path id='s%zu' d='%s'/>", i, palette_shapes[i]);
    fputs("</defs>", out);
}

struct canvas svg_canvas(FILE *out, const struct chart *chart,
                         const struct palette *palette)
{
    return (struct canvas){out, chart, palette, scale_across(chart),
                           chart->row_count > 0 ? (struct scale){0}
                                                : scale_upright(chart)};
}

static double percent(const struct scale *scale, double value)
{
    return 100 * fmin(fmax(scale_share(scale, value), 0), 1);
}

static double down(const struct canvas *canvas, double y)
{
    return 100 - percent(&canvas->y, y);
}

static void write_line(FILE *out, const char *attributes, double x1, double y1,
                       double x2, double y2)
{
    fprintf(out, "<line%s x1='%.1f%%' y1='%.1f%%' x2='%.1f%%' y2='%.1f%%'/>",
            attributes, x1, y1, x2, y2);
}

/* The page's style sheet overrides the colour by the class. */
static struct look open_group(const struct canvas *canvas, struct look look,
                              bool is_alarming)
{
    static const char *const on_white[PALETTE_COLOURS] = {
        "#0072b2", "#d55e00", "#009e73", "#cc79a7",
        "#e69f00", "#9c9100", "#56b4e9", "#6b6b6b"};
    fprintf(
        canvas->out,
        "<g class='%s' color='%s' stroke='currentColor' fill='currentColor'>",
        !look.neutral ? brief_format("c%u", look.colour).text
        : is_alarming ? "alarm"
                      : "ink",
        look.neutral ? SVG_INK : on_white[look.colour]);
    return look;
}

static void write_marker(FILE *out, enum series_style style, struct look look,
                         double x, double y)
{
    if (style == SERIES_RINGS)
        fprintf(out, "<circle fill='none' cx='%.1f%%' cy='%.1f%%' r='8'/>", x,
                y);
    else if (style != SERIES_DASHED && style != SERIES_DOTTED)
        fprintf(out, "<use href='#s%u' stroke='none' x='%.1f%%' y='%.1f%%'/>",
                look.shape, x, y);
}

/* An interval that the axis cuts must not look whole. */
static const char *interval_style(const struct scale *scale, double low,
                                  double high)
{
    return scale_share(scale, low) < 0 || scale_share(scale, high) > 1
               ? " class='cut'" DOTS
               : " class='interval'";
}

#define GRID " class='grid' stroke='#e2e5e9' stroke-width='1'"

static void write_upright_grid(const struct canvas *canvas)
{
    for (size_t i = 0; i < canvas->x.tick_count; i++) {
        double x = percent(&canvas->x, canvas->x.ticks[i].value);
        write_line(canvas->out, GRID, x, 0, x, 100);
    }
    double x = percent(&canvas->x, canvas->chart->x.rule);
    if (canvas->chart->x.rule > 0)
        write_line(canvas->out,
                   " class='rule' stroke='" SVG_INK "' stroke-width='1'" DASHES,
                   x, 0, x, 100);
}

struct brief svg_axis_title(const struct axis *axis, const struct scale *scale)
{
    return brief_format("%s%s", axis->title ? axis->title : "",
                        scale->logarithmic ? ", log scale" : "");
}

void svg_write_ticks(const struct canvas *canvas)
{
    for (const struct tick *tick = canvas->x.ticks;
         tick < END_OF(canvas->x.ticks, canvas->x.tick_count); tick++)
        markup_element(
            canvas->out,
            brief_format("text text-anchor='middle' x='%.1f%%' y='14'",
                         percent(&canvas->x, tick->value))
                .text,
            tick->label.text);
}

void svg_write_row(const struct canvas *canvas, const struct chart_row *row)
{
    FILE *out = canvas->out;
    const struct scale *x = &canvas->x;
    write_upright_grid(canvas);
    struct look look = open_group(
        canvas, palette_look(canvas->palette, row->allocator), row->alarming);
    for (size_t i = 0; i < row->dot_count; i++)
        if (isfinite(row->dots[i]))
            fprintf(out,
                    "<circle class='dot' stroke='none' opacity='.6' "
                    "cx='%.1f%%' cy='%zu' r='2.2'/>",
                    percent(x, row->dots[i]), 17 + i % 3 * 2);
    double y = row->dot_count > 0 ? 30 : 50;
    if (!isnan(row->low))
        write_line(out, interval_style(x, row->low, row->high),
                   percent(x, row->low), y, percent(x, row->high), y);
    if (isfinite(row->value))
        write_marker(out, SERIES_MARKERS, look, percent(x, row->value), y);
    fputs("</g>", out);
}

static struct look look_of(const struct canvas *canvas,
                           const struct series *series)
{
    return series->style == SERIES_AREA
               ? (struct look){.colour = series->area_colour, .shape = 1}
               : palette_look(canvas->palette, series->allocator);
}

/* NULL for a style that has no line. */
static const char *line_style(enum series_style style, struct look look)
{
    if (style == SERIES_MARKERS || style == SERIES_RINGS)
        return NULL;
    return style == SERIES_DOTTED                  ? DOTS
           : style == SERIES_DASHED || look.dashed ? DASHES
                                                   : "";
}

/* A path cannot be given in percent, so it is stretched instead. */
static void write_path(const struct canvas *canvas, const struct series *series,
                       const char *style)
{
    FILE *out = canvas->out;
    bool is_area = series->style == SERIES_AREA;
    double across = (double)SVG_FIELD_WIDTH / 100.0,
           upright = (double)SVG_FIELD_HEIGHT / 100.0;
    fprintf(out,
            "<svg viewBox='0 0 %d %d' preserveAspectRatio='none' "
            "overflow='visible'><path %s%s d='M",
            SVG_FIELD_WIDTH, SVG_FIELD_HEIGHT,
            is_area ? "stroke='none'" : "fill='none'", style);
    for (const struct point *at = series->points;
         at < END_OF(series->points, series->point_count); at++)
        fprintf(out, "%.0f %.0f ", across * percent(&canvas->x, at->x),
                upright * down(canvas, at->y));
    if (is_area)
        fprintf(out, "V%d H%.0f", SVG_FIELD_HEIGHT,
                across * percent(&canvas->x, series->points->x));
    fputs("'/><path class='events' stroke-width='1' d='", out);
    long last_x = -1;
    for (const struct point *at = series->events;
         at < END_OF(series->events, series->event_count); at++) {
        long x = lround(across * percent(&canvas->x, at->x));
        if (x != last_x)
            fprintf(out, "M%ld %.0fv14", x, upright * down(canvas, at->y) - 7);
        last_x = x;
    }
    fputs("'/></svg>", out);
}

static void write_series(const struct canvas *canvas,
                         const struct series *series)
{
    FILE *out = canvas->out;
    struct look look = open_group(canvas, look_of(canvas, series), false);
    markup_element(out, "title", series->label);
    if (line_style(series->style, look))
        write_path(canvas, series, line_style(series->style, look));
    /* A line's one marker, at its end, tells it from those of like colour. */
    for (size_t i = series->style == SERIES_LINE ? series->point_count - 1 : 0;
         series->style != SERIES_AREA && i < series->point_count; i++) {
        const struct point *point = &series->points[i];
        double x = percent(&canvas->x, point->x);
        if (!isnan(point->low))
            write_line(out, interval_style(&canvas->y, point->low, point->high),
                       x, down(canvas, point->low), x,
                       down(canvas, point->high));
        write_marker(out, series->style, look, x, down(canvas, point->y));
    }
    fputs("</g>\n", out);
}

void svg_write_key(const struct canvas *canvas, const struct series *series)
{
    struct look look = open_group(canvas, look_of(canvas, series), false);
    if (line_style(series->style, look))
        write_line(canvas->out, line_style(series->style, look), 0, 50, 100,
                   50);
    write_marker(canvas->out, series->style, look, 50, 50);
    fputs("</g>", canvas->out);
}

void svg_write_field(const struct canvas *canvas)
{
    write_upright_grid(canvas);
    for (const struct tick *tick = canvas->y.ticks;
         tick < END_OF(canvas->y.ticks, canvas->y.tick_count); tick++) {
        double y = down(canvas, tick->value);
        write_line(canvas->out, GRID, 0, y, 100, y);
        markup_element(
            canvas->out,
            brief_format("text text-anchor='end' x='-7' y='%.1f%%' dy='3'", y)
                .text,
            tick->label.text);
    }
    for (size_t i = 0; i < canvas->chart->series_count; i++)
        if (canvas->chart->series[i].point_count > 0)
            write_series(canvas, &canvas->chart->series[i]);
}
