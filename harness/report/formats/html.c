/* One page that needs nothing else: no script, and no request. */
#include "harness/report/charts/charts.h"
#include "harness/report/charts/svg.h"
#include "harness/report/formats/html_style.h"
#include "harness/report/markup.h"
#include "harness/report/outline.h"

/* For plain rounds. They would mislead about the forks that a command chose. */
static const struct chart_section common_sections[] = {
    {"scores", "Scores",
     "The marker is the Score, the bar its interval, and each dot one fork; in "
     "a race, scaled to an average round. A dotted bar runs off the chart.",
     charts_scores},
    {"requests", "Requests",
     "Percentiles are means over the forks, and Max is the worst of any.",
     charts_requests},
    {"phases", "Time by phase", "Means over the forks.", charts_phases},
    {"memory", "Memory over time",
     "The first fork of each allocator. Under a collector, a stroke marks each "
     "collection.",
     charts_memory},
    {"pauses", "Pauses",
     "Utilisation is the share of the worst window in which the program ran.",
     charts_pauses},
    {"latency", "Latency", "Of single allocations, with the clock's own cost.",
     charts_latency},
    {"tradeoff", "Time against memory",
     "Lower and further left is better. Bars are the intervals of time.",
     charts_tradeoffs},
    {"sweeps", "Sweeps", "Bars are intervals; a dotted one runs off the chart.",
     charts_sweeps},
    {"scorecard", "Scorecard",
     "The marker is the geometric mean, and each dot one benchmark.",
     charts_scorecard},
};

/* The last is the kind's own. */
enum { SECTION_COUNT = COUNT_OF(common_sections) + 1 };

struct page {
    struct document headline, figures, scorecard, setting;
    struct chart_section sections[SECTION_COUNT];
    struct gallery galleries[SECTION_COUNT];
    struct palette palette;
};

static void write_table(FILE *out, const struct table *table)
{
    static const char *const tags[2][2] = {{"td", "td class=key"},
                                           {"th", "th class=key"}};
    fputs("<div class=table><table>", out);
    for (size_t row = 0; row < table_rows(table); row++) {
        fputs(table_row_is_strong(table, row) ? "<tr class=strong>" : "<tr>",
              out);
        for (size_t column = 0; column < table->columns; column++)
            markup_element(out, tags[row == 0][column < table->key_columns],
                           table_at(table, row, column));
        fputs("</tr>\n", out);
    }
    fputs("</table></div>", out);
}

/* Writes the blocks whose kinds are among the bits of `kinds`. */
static void write_blocks(FILE *out, const struct document *document,
                         unsigned kinds)
{
    static const char *const tags[] = {[BLOCK_TEXT] = "p",
                                       [BLOCK_FINDING] = "p class=finding",
                                       [BLOCK_FAILURE] = "p class=failure",
                                       [BLOCK_CODE] = "pre",
                                       [BLOCK_TABLE] = "h3"};
    for (size_t i = 0; i < document->block_count; i++) {
        const struct block *block = &document->blocks[i];
        if (!(kinds & 1U << block->kind))
            continue;
        markup_element(out, tags[block->kind], block->text);
        if (block->kind == BLOCK_TABLE)
            write_table(out, &block->table);
        fputc('\n', out);
    }
}

static void write_body_blocks(FILE *out, const struct document *document)
{
    write_blocks(out, document,
                 1U << BLOCK_TEXT | 1U << BLOCK_CODE | 1U << BLOCK_TABLE);
}

static void write_opening(FILE *out, const struct page *page)
{
    const struct block *heading = document_find(&page->figures, BLOCK_HEADING);
    const char *title = heading ? heading->text : "gcbench";
    fputs("<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
          "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
          "<meta http-equiv=Content-Security-Policy content=\"default-src "
          "'none'; style-src 'unsafe-inline'; img-src data:\">\n"
          "<link rel=icon href='data:,'>\n",
          out);
    markup_element(out, "title", title);
    fputs("\n<style>\n", out);
    for (size_t i = 0; html_style[i]; i++)
        fprintf(out, "%s\n", html_style[i]);
    fputs("</style>\n", out);
    markup_element(out, "h1", title);
    write_blocks(out, &page->headline, 1U << BLOCK_FINDING | 1U << BLOCK_CODE);
    write_blocks(out, &page->scorecard, 1U << BLOCK_FINDING);
    write_blocks(out, &page->figures, 1U << BLOCK_FINDING);
    write_blocks(out, &page->figures, 1U << BLOCK_FAILURE);
    fputs("<nav>", out);
    for (size_t i = 0; i < SECTION_COUNT; i++)
        if (page->galleries[i].chart_count > 0)
            fprintf(out, "<a href=#%s>%s</a>", page->sections[i].id,
                    page->sections[i].heading);
    fputs("<a href=#figures>Figures</a><a href=#setting>Machine and "
          "command</a></nav>\n",
          out);
    fputs("<svg class=shapes>", out);
    svg_write_shapes(out);
    fputs("</svg>\n", out);
}

/* Names are HTML, so that they wrap. */
static void write_chart(FILE *out, const struct chart *chart,
                        const struct palette *palette)
{
    struct canvas canvas = svg_canvas(out, chart, palette);
    fputs("<figure>", out);
    markup_element(out, "figcaption", chart->title);
    if (chart->row_count == 0) {
        markup_element(out, "div class=ytitle",
                       svg_axis_title(&chart->y, &canvas.y).text);
        fputs("<div class=plot><svg class=field>", out);
        svg_write_field(&canvas);
    }
    fputs(chart->row_count == 0 ? "</svg>" : "<div class=rows>", out);
    for (const struct chart_row *row = chart->rows;
         row < END_OF(chart->rows, chart->row_count); row++) {
        fputs("<div class=row><div>", out);
        markup_element(out, "span", row->label);
        markup_element(out, row->alarming ? "span class=alarm" : "span",
                       row->figure);
        fputs("</div><svg>", out);
        svg_write_row(&canvas, row);
        fputs("</svg></div>\n", out);
    }
    fputs("<svg class=xticks>", out);
    svg_write_ticks(&canvas);
    fputs("</svg>", out);
    markup_element(out, "div class=xtitle",
                   svg_axis_title(&chart->x, &canvas.x).text);
    fputs("</div><ul class=legend>", out);
    for (size_t i = 0; i < chart->series_count; i++) {
        if (chart->series[i].point_count == 0)
            continue;
        fputs("<li><svg>", out);
        svg_write_key(&canvas, &chart->series[i]);
        fputs("</svg>", out);
        markup_element(out, "span", chart->series[i].label);
    }
    fputs("</ul></figure>\n", out);
}

static void write_section(FILE *out, const struct page *page, size_t index)
{
    const struct chart_section *section = &page->sections[index];
    const struct gallery *gallery = &page->galleries[index];
    fprintf(out, "<h2 id=%s>%s</h2><p class=about>%s</p>\n<div class=charts>",
            section->id, section->heading, section->about);
    for (size_t i = 0; i < gallery->chart_count; i++)
        write_chart(out, &gallery->charts[i], &page->palette);
    fputs("</div>\n", out);
    if (gallery->left_out > 0)
        fprintf(out, "<p>%s more charts of this kind are left out.</p>\n",
                units_count((int64_t)gallery->left_out).text);
    if (section->fill == charts_scorecard)
        write_body_blocks(out, &page->scorecard);
}

static void add_gist(struct document *document, const struct report *report)
{
    if (report->kind->gist)
        report->kind->gist(document, report);
    else
        view_gist(document, report);
}

static void fill_sections(struct page *page, const struct report *report)
{
    bool with_common = report->style.details || report->kind->ran_plain_rounds;
    for (size_t i = 0; with_common && i < COUNT_OF(common_sections); i++)
        page->sections[i] = common_sections[i];
    page->sections[SECTION_COUNT - 1] = report->kind->charts;
    for (size_t i = 0; i < SECTION_COUNT; i++)
        if (page->sections[i].fill)
            page->sections[i].fill(&page->galleries[i], report);
}

static void write_html(FILE *out, const struct report *report)
{
    struct page page = {.palette = palette_of(report->result)};
    if (report->kind->shows_scores)
        view_recommendation(&page.headline, report);
    outline_outcome(&page.figures, report);
    view_scorecard(&page.scorecard, report);
    if (!document_find(&page.figures, BLOCK_FINDING) &&
        !document_find(&page.headline, BLOCK_FINDING))
        add_gist(&page.figures, report);
    view_warnings(&page.figures, report);
    view_setting(&page.setting, report);
    view_commands(&page.setting, report->result);
    fill_sections(&page, report);

    write_opening(out, &page);
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        if (page.galleries[i].chart_count > 0)
            write_section(out, &page, i);
        gallery_release(&page.galleries[i]);
    }
    fputs("<h2 id=figures>Figures</h2>\n", out);
    write_body_blocks(out, &page.figures);
    fputs("<h2 id=setting>Machine and command</h2>\n", out);
    write_body_blocks(out, &page.setting);
    fputs("</html>\n", out);

    document_release(&page.headline);
    document_release(&page.figures);
    document_release(&page.scorecard);
    document_release(&page.setting);
    palette_release(&page.palette);
}

const struct format format_html = {"html", ".html", write_html};
