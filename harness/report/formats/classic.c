/* The lines that scripts look for in the original benchmark's output. Each
 * figure is the mean over forks. */
#include <inttypes.h>
#include <math.h>

#include "harness/base/text.h"
#include "harness/report/report.h"

static double mean_of(const struct report *report,
                      const struct bench_case *bench, const char *metric)
{
    return summary_of_case(bench, metric_named(metric),
                           report->result->confidence)
        .mean;
}

static void write_opening(FILE *out, const struct bench_case *bench,
                          const struct fork *fork)
{
    static const char *const lines[][2] = {
        {"stretch-depth",
         " Stretching memory with a binary tree of depth %lld\n"},
        {"long-lived-depth",
         " Creating a long-lived binary tree of depth %lld\n"},
        {"array-size", " Creating a long-lived array of %lld doubles\n"}};
    fputs("Garbage Collector Test\n", out);
    if (fork->peak_live_bytes != UNKNOWN)
        fprintf(out, " Live storage will peak at %" PRId64 " bytes.\n\n",
                fork->peak_live_bytes);
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        json_t *value = json_object_get(bench->params, lines[i][0]);
        if (value)
            fprintf(out, lines[i][1], (long long)json_integer_value(value));
    }
}

/* What is free is all of the heap but the live data, and so includes garbage.
 */
static void write_memory(FILE *out, const struct report *report,
                         const struct bench_case *bench)
{
    double heap_bytes = mean_of(report, bench, "heap_bytes");
    int64_t live_bytes = case_first_fork(bench)->final_live_bytes;
    if (isfinite(heap_bytes) && live_bytes != UNKNOWN)
        fprintf(out,
                " Total memory available=%.0f bytes  Free memory=%.0f bytes\n",
                heap_bytes, fmax(heap_bytes - (double)live_bytes, 0));
}

static void write_phases(FILE *out, const struct bench_case *bench,
                         const struct iteration *first)
{
    for (size_t i = 0; i < first->phase_count; i++) {
        const struct phase_sample *phase = &first->phases[i];
        bool top_down = text_equal(phase->name, "top-down");
        if (top_down)
            fprintf(out, "Creating %" PRId64 " trees of depth %" PRId64 "\n",
                    phase->trees, phase->depth);
        if (top_down || text_equal(phase->name, "bottom-up"))
            fprintf(out, "\t%s construction took %.0f msec\n",
                    top_down ? "Top down" : "Bottom up",
                    summary_of_phase(bench, i).wall_ns / (double)MS_NS);
    }
}

/* Frees `line`. */
static void write_line(FILE *out, char *line)
{
    fprintf(out, "%s\n", text_blank_controls(line));
    free(line);
}

static void write_case(FILE *out, const struct report *report,
                       const struct case_view *view)
{
    const struct bench_case *bench = view->data;
    const struct fork *fork = case_first_fork(bench);
    write_line(out, text_format("gcbench %s on %s", view->benchmark->name,
                                bench->label));
    if (bench->status != STATUS_OK || !fork) {
        write_line(out,
                   text_format("Failed (%s): %s", status_names[bench->status],
                               bench->message ? bench->message : "no forks"));
        return;
    }
    write_opening(out, bench, fork);
    write_phases(out, bench, fork_first_measured(fork));
    write_memory(out, report, bench);
    fprintf(out, "Completed in %.0f msec\n",
            mean_of(report, bench, "wall_ns") / (double)MS_NS);
    for (size_t i = 0; i < report->result->score_count; i++) {
        const struct metric *score = &report->result->scores[i].value;
        write_line(out, text_format("Score %s is %.6g", score->name,
                                    summary_of_case(bench, score,
                                                    report->result->confidence)
                                        .mean));
    }
    double collections = mean_of(report, bench, "collections"),
           heap_bytes = mean_of(report, bench, "heap_bytes");
    if (isfinite(collections))
        fprintf(out, "Completed %.0f collections\n", collections);
    if (isfinite(collections) && isfinite(heap_bytes))
        fprintf(out, "Heap size is %.0f\n", heap_bytes);
}

static void write_classic(FILE *out, const struct report *report)
{
    for (size_t i = 0; i < report->result->case_count; i++) {
        if (i > 0)
            fputc('\n', out);
        write_case(out, report, &report->analysis->cases[i]);
    }
}

const struct format format_classic = {"classic", NULL, write_classic};
