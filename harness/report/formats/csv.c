/* One row for each case, in base units, with RFC 4180 quoting. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/report/report.h"

static void write_cell(FILE *out, const char *given)
{
    char *text = text_blank_controls(text_copy(given ? given : ""));
    /* A spreadsheet would take these for the start of a formula. */
    bool formula = *text && strchr("=+-@", text[strspn(text, " ")]);
    bool quoted = formula || strpbrk(text, ",;\"");
    fprintf(out, "%s%s", quoted ? "\"" : "", formula ? "'" : "");
    for (const char *at = text; *at; at++)
        fprintf(out, *at == '"' ? "\"%c" : "%c", *at);
    fputs(quoted ? "\"" : "", out);
    free(text);
}

static void write_text(FILE *out, const char *text)
{
    write_cell(out, text);
    fputc(',', out);
}

static void write_titles(FILE *out, const struct result *result)
{
    static const char *const fixed[] = {
        "workload", "benchmark", "allocator",    "version",
        "file",     "message",   "status",       "threads",
        "forks",    "mode",      "unit",         "score",
        "error",    "relative",  "relative_low", "relative_high"};
    json_t *taken = json_pack("{sb}", "stage", true);
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        json_object_set_new(taken, fixed[i], json_true());
        write_text(out, fixed[i]);
    }
    for (const struct metric *metric = NULL;
         (metric = result_next_metric(result, metric));) {
        struct brief name = report_export_name(metric, metric->name, taken);
        write_text(out, name.text);
        write_text(out,
                   report_export_name(
                       metric, brief_format("%s_error", name.text).text, taken)
                       .text);
    }
    fputs("stage\n", out);
    json_decref(taken);
}

static void write_number(FILE *out, double value)
{
    fputc(',', out);
    if (isfinite(value))
        fprintf(out, "%.12g", value);
}

static void write_row(FILE *out, const struct report *report,
                      const struct case_view *view, struct score_unit unit)
{
    const struct bench_case *bench = view->data;
    write_text(out, bench->workload);
    write_text(out, view->benchmark->name);
    write_text(out, bench->label);
    write_text(out, bench->allocator.version);
    write_text(out, bench->source == UNKNOWN
                        ? ""
                        : report->result->sources[bench->source].file);
    write_text(out, bench->message);
    fprintf(out, "%s,%" PRId64 ",%zu,%s,", status_names[bench->status],
            bench->threads, view->score.n, mode_names[report->result->mode]);
    write_cell(out, unit.name.text);
    write_number(out, view->score.mean * unit.factor);
    write_number(out, view->score.error * unit.factor);
    write_number(out, view->relative.value);
    write_number(out, view->relative.low);
    write_number(out, view->relative.high);
    for (const struct metric *metric = NULL;
         (metric = result_next_metric(report->result, metric));) {
        struct summary summary = report_summary(report, view, metric);
        write_number(out, summary.mean);
        write_number(out, summary.error);
    }
    fprintf(out, ",%s\n", stage_names[bench->stage]);
}

static void write_csv(FILE *out, const struct report *report)
{
    write_titles(out, report->result);
    struct score_unit unit =
        report_score_unit(report, report_export_unit(report));
    for (size_t i = 0; i < report->result->case_count; i++)
        write_row(out, report, &report->analysis->cases[i], unit);
}

const struct format format_csv = {"csv", ".csv", write_csv};
