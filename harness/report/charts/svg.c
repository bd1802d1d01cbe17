#include "harness/report/charts/svg.h"

#include <math.h>

#include "harness/report/charts/scale.h"
#include "harness/report/markup.h"

struct canvas {
    FILE *out;
    const struct chart *chart;
    const struct palette *palette;
    struct scale x, y;
};

void svg_write_shapes(FILE *out)
{
    fputs("<svg class=shapes><defs>", out);
    for (size_t i = 0; i < PALETTE_SHAPES; i++)
        fprintf(out, "<path id=s%zu d='%s'/>", i, palette_shapes[i]);
    fputs("</defs></svg>\n", out);
}

static double percent(const struct scale *scale, double value)
{
    return 100 * fmin(fmax(scale_share(scale, value), 0), 1);
}

static double across(const struct canvas *canvas, double x)
{
    return percent(&canvas->x, x);
}

static double down(const struct canvas *canvas, double y)
{
    return 100 - percent(&canvas->y, y);
}

static void write_line(FILE *out, const char *class, double x1, double y1,
                       double x2, double y2)
{
    fprintf(out, "<line class=%s x1=%.1f%% y1=%.1f%% x2=%.1f%% y2=%.1f%% />",
            class, x1, y1, x2, y2);
}

static void write_marker(FILE *out, struct look look, double x, double y)
{
    fprintf(out, "<use href=#s%u x=%.1f%% y=%.1f%% />", look.shape, x, y);
}

static struct brief colour_class(struct look look)
{
    return look.neutral ? brief_format("ink")
                        : brief_format("c%u", look.colour);
}

/* An interval that the axis cuts must not look whole. */
static const char *interval_class(const struct scale *scale, double low,
                                  double high)
{
    return scale_share(scale, low) < 0 || scale_share(scale, high) > 1
               ? "cut"
               : "interval";
}

static void write_upright_grid(const struct canvas *canvas)
{
    for (size_t i = 0; i < canvas->x.tick_count; i++) {
        double x = across(canvas, canvas->x.ticks[i].value);
        write_line(canvas->out, "grid", x, 0, x, 100);
    }
    double x = across(canvas, canvas->chart->x.rule);
    if (canvas->chart->x.rule > 0)
        write_line(canvas->out, "rule", x, 0, x, 100);
}

static void write_axis_title(FILE *out, const char *class,
                             const struct axis *axis, const struct scale *scale)
{
    fprintf(out, "<div class=%s>", class);
    markup_text(out, axis->title);
    fputs(scale->logarithmic ? ", log scale</div>" : "</div>", out);
}

static void write_x_axis(const struct canvas *canvas)
{
    fputs("<svg class=xticks>", canvas->out);
    for (size_t i = 0; i < canvas->x.tick_count; i++) {
        const struct tick *tick = &canvas->x.ticks[i];
        markup_element(
            canvas->out,
            brief_format("text x=%.1f%% y=14", across(canvas, tick->value))
                .text,
            tick->label.text);
    }
    fputs("</svg>", canvas->out);
    write_axis_title(canvas->out, "xtitle", &canvas->chart->x, &canvas->x);
}

static void write_row(const struct canvas *canvas, const struct chart_row *row)
{
    FILE *out = canvas->out;
    struct look look = palette_look(canvas->palette, row->allocator);
    fputs("<div class=row><div>", out);
    markup_element(out, "span", row->label);
    markup_element(out, row->alarming ? "span class=alarm" : "span",
                   row->figure);
    fprintf(out, "</div><svg class=%s>",
            row->alarming && look.neutral ? "alarm" : colour_class(look).text);
    write_upright_grid(canvas);
    for (size_t i = 0; i < row->dot_count; i++)
        if (isfinite(row->dots[i]))
            fprintf(out, "<circle class=dot cx=%.1f%% cy=%zu r=2.2 />",
                    across(canvas, row->dots[i]), 17 + i % 3 * 2);
    double y = row->dot_count > 0 ? 30 : 50;
    if (!isnan(row->low))
        write_line(out, interval_class(&canvas->x, row->low, row->high),
                   across(canvas, row->low), y, across(canvas, row->high), y);
    if (isfinite(row->value))
        write_marker(out, look, across(canvas, row->value), y);
    fputs("</svg></div>\n", out);
}

static void write_rows(struct canvas *canvas)
{
    const struct chart *chart = canvas->chart;
    canvas->x = scale_across(chart);
    fputs("<div class=rows>", canvas->out);
    for (size_t i = 0; i < chart->row_count; i++)
        write_row(canvas, &chart->rows[i]);
    write_x_axis(canvas);
    fputs("</div>", canvas->out);
}

/* NULL for a style that has no line. */
static const char *line_class(enum series_style style, struct look look)
{
    if (style == SERIES_MARKERS || style == SERIES_RINGS)
        return NULL;
    return style == SERIES_DOTTED                  ? "dotted"
           : style == SERIES_DASHED || look.dashed ? "dashed"
                                                   : "solid";
}

static void write_symbol(FILE *out, enum series_style style, struct look look,
                         double x, double y)
{
    if (style == SERIES_RINGS)
        fprintf(out, "<circle class=ring cx=%.1f%% cy=%.1f%% r=8 />", x, y);
    else if (style != SERIES_DASHED && style != SERIES_DOTTED)
        write_marker(out, look, x, y);
}

/* A path cannot be given in percent, so it is stretched instead. */
static void write_path(const struct canvas *canvas, const struct series *series,
                       const char *class)
{
    FILE *out = canvas->out;
    fprintf(out,
            "<svg viewBox='0 0 1000 1000' preserveAspectRatio=none>"
            "<path class=%s d='M",
            class);
    for (size_t i = 0; i < series->point_count; i++)
        fprintf(out, "%.0f %.0f ", 10 * across(canvas, series->points[i].x),
                10 * down(canvas, series->points[i].y));
    fputs("'/><path class=events d='", out);
    long last_x = -1;
    for (size_t i = 0; i < series->event_count; i++) {
        long x = lround(10 * across(canvas, series->events[i].x));
        if (x != last_x)
            fprintf(out, "M%ld %.0fv50", x,
                    10 * down(canvas, series->events[i].y) - 25);
        last_x = x;
    }
    fputs("'/></svg>", out);
}

static void write_series(const struct canvas *canvas,
                         const struct series *series)
{
    FILE *out = canvas->out;
    struct look look = palette_look(canvas->palette, series->allocator);
    fprintf(out, "<g class=%s>", colour_class(look).text);
    markup_element(out, "title", series->label);
    if (line_class(series->style, look))
        write_path(canvas, series, line_class(series->style, look));
    /* A line's one marker, at its end, tells it from those of like colour. */
    for (size_t i = series->style == SERIES_LINE ? series->point_count - 1 : 0;
         i < series->point_count; i++) {
        const struct point *point = &series->points[i];
        double x = across(canvas, point->x);
        if (!isnan(point->low))
            write_line(out, interval_class(&canvas->y, point->low, point->high),
                       x, down(canvas, point->low), x,
                       down(canvas, point->high));
        write_symbol(out, series->style, look, x, down(canvas, point->y));
    }
    fputs("</g>\n", out);
}

static void write_key(const struct canvas *canvas, const struct series *series)
{
    FILE *out = canvas->out;
    struct look look = palette_look(canvas->palette, series->allocator);
    fprintf(out, "<li><svg class=%s>", colour_class(look).text);
    if (line_class(series->style, look))
        write_line(out, line_class(series->style, look), 0, 50, 100, 50);
    write_symbol(out, series->style, look, 50, 50);
    fputs("</svg>", out);
    markup_element(out, "span", series->label);
}

static void write_y_axis(const struct canvas *canvas)
{
    for (size_t i = 0; i < canvas->y.tick_count; i++) {
        const struct tick *tick = &canvas->y.ticks[i];
        double y = down(canvas, tick->value);
        write_line(canvas->out, "grid", 0, y, 100, y);
        markup_element(canvas->out,
                       brief_format("text x=-7 y=%.1f%% dy=3", y).text,
                       tick->label.text);
    }
}

static void write_plot(struct canvas *canvas)
{
    const struct chart *chart = canvas->chart;
    canvas->x = scale_across(chart);
    canvas->y = scale_upright(chart);
    write_axis_title(canvas->out, "ytitle", &chart->y, &canvas->y);
    fputs("<div class=plot><svg class=field>", canvas->out);
    write_upright_grid(canvas);
    write_y_axis(canvas);
    for (size_t i = 0; i < chart->series_count; i++)
        if (chart->series[i].point_count > 0)
            write_series(canvas, &chart->series[i]);
    fputs("</svg>", canvas->out);
    write_x_axis(canvas);
    fputs("</div><ul class=legend>", canvas->out);
    for (size_t i = 0; i < chart->series_count; i++)
        if (chart->series[i].point_count > 0)
            write_key(canvas, &chart->series[i]);
    fputs("</ul>", canvas->out);
}

void svg_write_chart(FILE *out, const struct chart *chart,
                     const struct palette *palette)
{
    struct canvas canvas = {out, chart, palette};
    fputs("<figure>", out);
    markup_element(out, "figcaption", chart->title);
    (chart->row_count > 0 ? write_rows : write_plot)(&canvas);
    fputs("</figure>\n", out);
}
