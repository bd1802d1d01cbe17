/* The parts of a program's memory over time, and what each allocator that was
 * tried holds. */
#include <math.h>

#include "harness/report/charts/charts.h"

/* The whole stack comes first, so that each lower one is drawn over it. */
static void add_stack(struct gallery *gallery, const struct bench_case *bench,
                      double reach_bytes)
{
    struct chart chart = {text_format("The parts of RSS on %s", bench->label),
                          {"Time since the program began", UNIT_NS},
                          {"Memory", UNIT_BYTES, .reach = reach_bytes}};
    for (unsigned top = PART_COUNT; top-- > 0;) {
        struct series *series =
            chart_add_series(&chart, part_names[top], NULL, SERIES_AREA);
        series->area_colour = top;
        for (const struct vitals *at = bench->forks->vitals;
             at < END_OF(bench->forks->vitals, bench->forks->vitals_count);
             at++) {
            double bytes = 0;
            for (enum part part = PART_LIVE; at->parts && part <= top; part++)
                bytes += (double)part_bytes(at->parts, part);
            if (at->parts)
                series_add(series, (double)at->at_ns, bytes, NAN);
        }
    }
    gallery_add(gallery, &chart);
}

void charts_parts(struct gallery *gallery, const struct report *report)
{
    const struct bench_case *cases = report->result->cases,
                            *end = cases + report->result->case_count;
    double reach_bytes = 0;
    for (const struct bench_case *at = cases; at < end; at++)
        reach_bytes = fmax(reach_bytes,
                           at->memory ? (double)at->memory->peak.rss_bytes : 0);
    struct chart rows = {text_copy("Typical RSS"), {"Typical RSS", UNIT_BYTES}};
    for (const struct bench_case *at = cases; at < end; at++) {
        if (at->memory && at->fork_count > 0)
            add_stack(gallery, at, reach_bytes);
        double bytes =
            at->memory
                ? (double)at->memory->typical.rss_bytes
                : summary_of_case(at, metric_named("typical_rss_bytes"), 0.95)
                      .mean;
        bool is_repeated = false;
        for (size_t i = 0; i < rows.row_count; i++)
            is_repeated |= text_equal(rows.rows[i].label, at->label);
        if (is_repeated || isnan(bytes))
            continue;
        struct chart_row *row =
            chart_add_row(&rows, at->label, units_bytes(round(bytes)).text);
        row->allocator = at->label;
        row->value = bytes;
    }
    gallery_add(gallery, &rows);
}
