#include <math.h>

#include "harness/report/views/views.h"

void view_calibration(struct document *document, const struct report *report)
{
    const struct result *result = report->result;
    const char *spec =
        result->case_count > 0 ? result->cases->allocator.spec : NULL;
    document_add(document, BLOCK_HEADING, "Calibration: %s against itself",
                 spec ? spec : "the baseline");
    struct table table = {0};
    table_key(&table, "Benchmark");
    table_key(&table, "Metric");
    table_columns(&table, "Noise,Pairs");
    for (const struct noise_level *row = result->noise;
         row < END_OF(result->noise, result->noise_count); row++) {
        table_text(&table, row->benchmark);
        table_text(&table, row->metric);
        table_text(&table, view_noise(row).text);
        table_text(&table, units_count(row->pairs).text);
    }
    document_add_table(
        document, "Noise: the standard deviation of one pair's ratio", &table);

    table_key(&table, "Threshold");
    table_columns(&table, "Time,Pairs,Passes");
    for (const struct estimate *row = result->estimates;
         row < END_OF(result->estimates, result->estimate_count); row++) {
        table_text(&table, view_percent(row->threshold).text);
        table_text(&table, units_time((double)row->time_ns).text);
        table_text(&table, units_count(row->pairs).text);
        table_cell(&table, "%.0f%%", 100 * row->pass_share);
    }
    document_add_table(
        document,
        "What an unchanged candidate would need, estimated from these pairs",
        &table);
    if (result->estimate_count > 0)
        document_add(document, BLOCK_TEXT,
                     "A run that does not pass ends inconclusive at its "
                     "limit, or seldom in a false alarm.");
}

void view_noise_gist(struct document *document, const struct report *report)
{
    const struct result *result = report->result;
    for (const struct estimate *row = result->estimates;
         row < END_OF(result->estimates, result->estimate_count); row++)
        if (row->threshold == result->threshold)
            document_add(document, BLOCK_FINDING,
                         "At a threshold of %s, a gate of an unchanged "
                         "candidate would take about %s, "
                         "and pass %.0f%% of the time.",
                         view_percent(row->threshold).text,
                         units_time((double)row->time_ns).text,
                         100 * row->pass_share);
    const struct noise_level *worst = result->noise;
    for (size_t i = 1; i < result->noise_count; i++)
        if (isnan(worst->deviation) ||
            result->noise[i].deviation > worst->deviation)
            worst = &result->noise[i];
    document_add(document, BLOCK_FINDING,
                 "The most noise that was measured is %s, for the %s of %s.",
                 view_noise(worst).text, worst->metric, worst->benchmark);
}
