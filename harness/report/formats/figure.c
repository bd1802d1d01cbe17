/* A result's main chart as an SVG file that stands alone. It has a fixed size
 * and no style sheet, since the tools that make papers read little CSS. */
#include "harness/report/charts/charts.h"
#include "harness/report/charts/svg.h"
#include "harness/report/markup.h"

/* In pixels. */
enum {
    WIDTH = 640,
    LEFT = 88,
    TOP = 44,
    ROW_HEIGHT = 44,
    AXIS_HEIGHT = 52,
    KEY_HEIGHT = 20
};

static void write_text(FILE *out, size_t x, size_t y, const char *attributes,
                       const char *text)
{
    enum { MOST_COLUMNS = 76, MOST_BESIDE_ANOTHER = 44 };
    char *cut = text_elide(text ? text : "",
                           *attributes ? MOST_COLUMNS : MOST_BESIDE_ANOTHER);
    markup_element(
        out, brief_format("text x='%zu' y='%zu' %s", x, y, attributes).text,
        cut);
    free(cut);
}

static void open_box(FILE *out, size_t y, int width, int height)
{
    fprintf(out,
            "\n<svg x='%d' y='%zu' width='%d' height='%d' overflow='visible'>",
            LEFT, y, width, height);
}

static void write_opening(FILE *out, size_t height, const char *title)
{
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%zu' "
            "font-family='sans-serif' font-size='12' "
            "stroke-width='1.5' fill='" SVG_INK
            "'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
            WIDTH, height);
    svg_write_shapes(out);
    write_text(out, 24, 24, "font-size='14' font-weight='bold'", title);
}

static void write_chart(FILE *out, const struct chart *chart,
                        const struct report *report)
{
    struct palette palette = palette_of(report->result);
    struct canvas canvas = svg_canvas(out, chart, &palette);
    size_t bottom = TOP + (chart->row_count > 0 ? chart->row_count * ROW_HEIGHT
                                                : SVG_FIELD_HEIGHT),
           key_y = bottom + AXIS_HEIGHT;
    bool is_emulated =
        json_is_true(json_object_get(report->result->machine, "emulated"));
    char *title = text_format("%s%s", is_emulated ? "EMULATED. " : "",
                              chart->title && *chart->title
                                  ? chart->title
                                  : report->analysis->benchmarks->name);
    write_opening(out, key_y + chart->series_count * KEY_HEIGHT + 12, title);
    free(title);

    for (size_t i = 0, y = TOP; i < chart->row_count; i++, y += ROW_HEIGHT) {
        write_text(out, LEFT, y + 14, "", chart->rows[i].label);
        write_text(out, LEFT + SVG_FIELD_WIDTH, y + 14, "text-anchor='end'",
                   chart->rows[i].figure);
        open_box(out, y + 20, SVG_FIELD_WIDTH, ROW_HEIGHT - 20);
        svg_write_row(&canvas, &chart->rows[i]);
        fputs("</svg>", out);
    }
    if (chart->row_count == 0) {
        write_text(
            out, 0, 20,
            "text-anchor='middle' transform='translate(0 194) rotate(-90)'",
            svg_axis_title(&chart->y, &canvas.y).text);
        open_box(out, TOP, SVG_FIELD_WIDTH, SVG_FIELD_HEIGHT);
        svg_write_field(&canvas);
        fputs("</svg>", out);
    }
    open_box(out, bottom + 4, SVG_FIELD_WIDTH, AXIS_HEIGHT);
    svg_write_ticks(&canvas);
    write_text(out, SVG_FIELD_WIDTH / 2, 34, "text-anchor='middle'",
               svg_axis_title(&chart->x, &canvas.x).text);
    fputs("</svg>", out);
    for (size_t i = 0; i < chart->series_count; i++) {
        if (chart->series[i].point_count == 0)
            continue;
        write_text(out, LEFT + 36, key_y + 14, "text-anchor='start'",
                   chart->series[i].label);
        open_box(out, key_y, 28, KEY_HEIGHT);
        svg_write_key(&canvas, &chart->series[i]);
        fputs("</svg>", out);
        key_y += KEY_HEIGHT;
    }
    palette_release(&palette);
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
