/* Where a program's memory is, why, and what to set. */
#include <math.h>

#include "allocators/catalog.h"
#include "harness/report/views/parts.h"
#include "harness/report/views/views.h"

static struct brief show(int64_t bytes)
{
    return units_bytes((double)bytes);
}

static void add_cause(struct document *document, const struct bench_case *bench,
                      bool names_allocator)
{
    static const char *const causes[] = {
        [PART_LIVE] = "live data: blocks that it has not freed",
        [PART_ROUNDING] =
            "rounding: what the allocator adds to the sizes that it asks for",
        [PART_HOLES] =
            "holes: free space in pages that a few live blocks keep resident",
        [PART_IDLE] = "idle: freed pages that the allocator has not given back",
        [PART_OTHER] = "outside the heap"};
    const struct breakdown *memory = bench->memory;
    const struct memory_parts *typical = &memory->typical;
    char *others =
        memory->cause == PART_OTHER ? view_parts_of_other(typical) : NULL;
    document_add(
        document, BLOCK_FINDING, "%s%s%s %s %s, of which %s is %s%s%s.%s",
        names_allocator ? "On " : "", names_allocator ? bench->label : "",
        names_allocator ? ", it" : "The program",
        case_is_server(bench) ? "settles at" : "typically holds",
        show(typical->rss_bytes).text,
        show(part_bytes(typical, memory->cause)).text,
        memory->cause == PART_IDLE &&
                typical->collector_bytes > typical->idle_bytes / 2
            ? "idle: garbage and free space in the collector's heap"
            : causes[memory->cause],
        others ? ": " : "", others ? others : "",
        memory->cause == PART_LIVE
            ? ""
            : brief_format(" Live data is %s.", show(typical->live_bytes).text)
                  .text);
    if (memory->doubtful_bytes > 0)
        document_add(
            document, BLOCK_FINDING,
            "Up to %s of that live data may be garbage: it was reachable at "
            "the program's last collection, but not at its end.",
            show(memory->doubtful_bytes).text);
    free(others);
}

static void add_lack(struct document *document, const struct bench_case *bench)
{
    const struct fork *fork = bench->forks;
    if (bench->fork_count > 0 && fork->blind_spot)
        document_add(document, BLOCK_FINDING,
                     "On %s, the memory could not be split into parts: %s.",
                     bench->label, fork->blind_spot);
    else if (bench->status == STATUS_OK)
        document_add(
            document, BLOCK_FINDING,
            "On %s, the program ended after %s, too soon for its memory to be "
            "read; give it more work.",
            bench->label,
            units_time((double)fork_first_measured(fork)->wall_ns).text);
    else
        document_add(document, BLOCK_FINDING,
                     "On %s, the program %s before its memory could be read.",
                     bench->label,
                     case_failed(bench) ? "failed" : "was interrupted");
}

static void add_gain(struct document *document, const char *action,
                     const struct remedy *remedy, const char *ending)
{
    struct ratio time = {remedy->time_ratio, remedy->low, remedy->high};
    char *text = text_format("%s brings it from %s to %s", action,
                             show(remedy->today_rss_bytes).text,
                             show(remedy->typical_rss_bytes).text);
    if (remedy->peak_rss_bytes != UNKNOWN)
        text_append(&text, ", ", "and its peak from %s to %s",
                    show(remedy->today_peak_rss_bytes).text,
                    show(remedy->peak_rss_bytes).text);
    text_append(&text, ". ", "%s",
                remedy->cpus == UNKNOWN
                    ? "It"
                    : brief_format("On %d CPU%s, it", (int)remedy->cpus,
                                   remedy->cpus == 1 ? "" : "s")
                          .text);
    if (isnan(time.value))
        text_append(&text, " ", "has a cost in time that was not measured");
    else
        text_append(&text, " ", "takes %s times as long",
                    view_bounded_ratio(time).text);
    if (isfinite(remedy->cpu_ratio))
        text_append(&text, ", ", "and about %.1f times the CPU time",
                    remedy->cpu_ratio);
    document_add(document, BLOCK_FINDING, "%s.%s", text, ending);
    free(text);
}

static double typical_rss_bytes(const struct bench_case *bench)
{
    return bench->status == STATUS_OK
               ? summary_of_case(bench, metric_named("typical_rss_bytes"), 0.95)
                     .mean
               : NAN;
}

/* It claims only what was tried, and blames the program only if that was all.
 */
static void add_no_remedy(struct document *document,
                          const struct result *result, size_t trials)
{
    static const char *const changes[] = {
        [PART_LIVE] = "The program must keep less data",
        [PART_ROUNDING] = "The program could ask for sizes that suit the "
                          "allocator, or for fewer and larger blocks",
        [PART_HOLES] = "The program could allocate its long-lived blocks apart "
                       "from the others, or copy the survivors",
        [PART_IDLE] = "The program could avoid its peak, or do that work in a "
                      "process that then ends",
        [PART_OTHER] = "No malloc governs that memory, so the change must be "
                       "in the program"};
    const struct breakdown *memory = result->cases->memory;
    const struct warning *cause = NULL;
    for (const struct warning *at = result->warnings;
         at < END_OF(result->warnings, result->warning_count); at++)
        if (!cause && (text_equal(at->code, RERUN_DIFFERS_CODE) ||
                       text_equal(at->code, COST_UNKNOWN_CODE) ||
                       text_equal(at->code, SEARCH_CUT_SHORT_CODE)))
            cause = at;
    if (cause)
        document_add(document, BLOCK_FINDING,
                     "No remedy is given, after %zu trial%s: %s.", trials,
                     trials == 1 ? "" : "s", cause->message);
    else if (memory->cause == PART_OTHER &&
             result_has_warning(result, RUNTIME_CODE))
        document_add(
            document, BLOCK_FINDING,
            "That includes the heap of its runtime, whose objects are not "
            "counted as live data here. gcbench curve sizes that heap.");
    else if (trials > 0 &&
             memory->typical.collector_bytes > memory->typical.rss_bytes / 3)
        document_add(
            document, BLOCK_FINDING,
            "None of the %zu settings that were tried saves a tenth of it "
            "within a slowdown of %s. gcbench curve shows what a smaller heap "
            "costs. A program that rests after a peak could collect then.",
            trials, view_percent(result->max_slowdown).text);
    else if (trials > 0)
        document_add(
            document, BLOCK_FINDING,
            "None of the %zu settings and mallocs that were tried saves a "
            "tenth of it within a slowdown of %s. %s.",
            trials, view_percent(result->max_slowdown).text,
            changes[memory->cause]);
    else if (!parts_allow_remedy(&memory->typical))
        document_add(
            document, BLOCK_FINDING,
            "The allocator adds under a tenth to it, so no setting or other "
            "malloc was tried. %s.",
            changes[memory->cause]);
    else
        document_add(document, BLOCK_FINDING,
                     "No remedy is given, since no trial of one ended well.");
}

static void add_advice(struct document *document, const struct result *result)
{
    const struct bench_case *today = result->cases, *leanest = NULL;
    size_t trials = 0;
    for (const struct bench_case *at = result->cases;
         at < END_OF(result->cases, result->case_count); at++) {
        if (at->stage != STAGE_TRIAL || text_equal(at->label, today->label) ||
            isnan(typical_rss_bytes(at)))
            continue;
        trials += at->schedule == SCHEDULE_PAIRS;
        if (result->trimming &&
            text_equal(at->allocator.spec, result->trimming->spec))
            continue;
        leanest = leanest && typical_rss_bytes(leanest) <= typical_rss_bytes(at)
                      ? leanest
                      : at;
    }
    if (result->remedy) {
        add_gain(document, result->remedy->spec, result->remedy,
                 " Put this before the command:");
        view_variables(document, result->remedy->environment);
    } else if (result->complete && today->status == STATUS_OK &&
               result->max_slowdown > 0) {
        add_no_remedy(document, result, trials);
    }
    const struct known_allocator *known = catalog_find(today->allocator.name);
    if (result->trimming && known && known->trim_call)
        add_gain(document,
                 brief_format("A change of code, calling %s,", known->trim_call)
                     .text,
                 result->trimming, "");
    double best_bytes =
        (double)(result->remedy ? result->remedy->typical_rss_bytes
                                : today->memory->typical.rss_bytes);
    if (leanest && result->complete &&
        !result_has_warning(result, COST_UNKNOWN_CODE) &&
        typical_rss_bytes(leanest) < 0.8 * best_bytes)
        document_add(document, BLOCK_TEXT,
                     "%s reached %s, but was not confirmed to be fast enough; "
                     "--max-slowdown allows more.",
                     leanest->label,
                     units_bytes(typical_rss_bytes(leanest)).text);
}

static void add_culprits(struct document *document, const struct report *report,
                         const struct breakdown *memory, bool of_pinning)
{
    const struct culprit *culprits =
        of_pinning ? memory->pinned_by : memory->held_by;
    size_t count = of_pinning ? memory->pinned_by_count : memory->held_by_count;
    for (size_t i = 0; i < (report->style.details ? count : LESSER(count, 3));
         i++) {
        const struct culprit *culprit = &culprits[i];
        if (i == 0)
            document_add(document, BLOCK_HEADING,
                         of_pinning
                             ? "Functions whose surviving blocks pin the holes"
                             : "Functions that hold the most");
        char *callers = text_elide(culprit->callers ? culprit->callers : "",
                                   report->style.details ? SIZE_MAX : 60);
        document_add(
            document, BLOCK_TEXT, "%s: %s%s%s%s%s",
            show(of_pinning ? culprit->pinned_bytes : culprit->held_bytes).text,
            culprit->function, culprit->location ? " at " : "",
            culprit->location ? culprit->location : "",
            *callers ? ", called by " : "", callers);
        free(callers);
    }
}

static void add_particulars(struct document *document,
                            const struct bench_case *bench)
{
    const struct memory_parts *typical = &bench->memory->typical;
    char *others = bench->memory->cause == PART_OTHER
                       ? NULL
                       : view_parts_of_other(typical),
         *text = others ? text_format("Other is mostly %s.", others) : NULL;
    if (typical->huge_bytes > typical->rss_bytes / 20)
        text_append(&text, " ",
                    "%s is in huge pages, which one block keeps resident.",
                    show(typical->huge_bytes).text);
    if (typical->lazy_free_bytes > typical->rss_bytes / 20)
        text_append(
            &text, " ",
            "%s is LazyFree, which the kernel takes back when it needs to.",
            show(typical->lazy_free_bytes).text);
    if (typical->swap_bytes > typical->rss_bytes / 20)
        text_append(&text, " ", "Another %s is swapped out.",
                    show(typical->swap_bytes).text);
    if (typical->peak_address_bytes >
        GREATER(4 * bench->memory->peak.rss_bytes, (int64_t)(2 * GIB)))
        text_append(&text, " ", "It reserved up to %s of address space.",
                    show(typical->peak_address_bytes).text);
    if (bench->forks->blind_spot)
        text_append(&text, " ", "Not all was seen: %s.",
                    bench->forks->blind_spot);
    if (text)
        document_add(document, BLOCK_TEXT, "%s", text);
    free(others);
    free(text);
}

static void add_trials(struct document *document, const struct result *result)
{
    struct table table = {0};
    table_key(&table, "Tried, without the tracker");
    table_columns(&table, "Typical RSS,Time,Forks");
    for (const struct bench_case *at = result->cases;
         at < END_OF(result->cases, result->case_count); at++) {
        if (at->stage == STAGE_NONE)
            continue;
        table_text(&table, at->label);
        table_text(&table, at->status == STATUS_OK
                               ? units_bytes(typical_rss_bytes(at)).text
                               : status_names[at->status]);
        table_text(
            &table,
            at->status == STATUS_OK
                ? units_time(
                      summary_of_case(at, metric_named("wall_ns"), 0.95).mean)
                      .text
                : "");
        table_cell(&table, "%zu", at->fork_count);
    }
    document_add_table(document, NULL, &table);
}

void view_memory(struct document *document, const struct report *report)
{
    const struct result *result = report->result;
    size_t watched = 0;
    while (watched < result->case_count &&
           result->cases[watched].stage == STAGE_NONE)
        watched++;
    struct table table = {0};
    table_key(&table, "Allocator");
    table_key(&table, "At");
    view_parts_columns(&table);
    for (const struct bench_case *bench = result->cases;
         bench < result->cases + watched; bench++) {
        if (!bench->memory || bench->fork_count == 0) {
            add_lack(document, bench);
            continue;
        }
        add_cause(document, bench, watched > 1);
        for (int is_peak = 0; is_peak < 2; is_peak++) {
            table_text(&table, bench->label);
            table_text(&table, is_peak ? "peak" : "typical");
            view_parts_cells(&table, is_peak ? &bench->memory->peak
                                             : &bench->memory->typical);
        }
    }
    const struct breakdown *memory =
        watched > 0 && result->cases->fork_count > 0 ? result->cases->memory
                                                     : NULL;
    if (memory)
        add_advice(document, result);
    document_add_table(document, NULL, &table);
    if (!memory)
        return;
    add_particulars(document, result->cases);
    if (report->style.details ||
        memory->typical.holes_bytes > memory->typical.rss_bytes / 4)
        add_culprits(document, report, memory, true);
    if (report->style.details || memory->cause == PART_LIVE ||
        memory->cause == PART_ROUNDING || memory->cause == PART_OTHER)
        add_culprits(document, report, memory, false);
    if (report->style.details)
        add_trials(document, result);
}
