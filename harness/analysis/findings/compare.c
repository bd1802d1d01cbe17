#include "harness/analysis/findings/compare.h"

#include <inttypes.h>
#include <math.h>

#include "harness/analysis/analysis.h"
#include "harness/analysis/criteria.h"
#include "harness/analysis/findings/differences.h"
#include "harness/model/match.h"

struct match {
    const struct bench_case *old, *new;
};

#define ANY_CONFIDENCE 0.95 /* For a summary whose interval is not used. */

bool comparison_explain_zero(struct comparison *row, struct criterion criterion,
                             const struct bench_case *old,
                             const struct bench_case *new)
{
    struct summary before = criterion_summary(criterion, old, ANY_CONFIDENCE),
                   after = criterion_summary(criterion, new, ANY_CONFIDENCE);
    if (before.min != 0 && after.min != 0)
        return false;
    const struct metric *metric = criterion.cost;
    row->ratio = row->low = row->high = NAN;
    row->message =
        text_format("from %s to %s", metric_show(metric, before.mean).text,
                    metric_show(metric, after.mean).text);
    return true;
}

struct comparison *comparison_add(struct result *result,
                                  const struct bench_case *bench,
                                  const char *metric)
{
    struct comparison *row = APPEND_SHAPED(
        comparison_shape, result->comparisons, result->comparison_count);
    row->workload = text_copy(bench->workload);
    row->benchmark = analysis_benchmark_name(bench);
    row->metric = text_copy(metric);
    return row;
}

static void leave_out(struct result *result, const struct bench_case *bench,
                      char *reason)
{
    char *name = analysis_benchmark_name(bench);
    text_append(&name, " on ", "%s", bench->label);
    *APPEND(result->unmatched, result->unmatched_count) =
        (struct unmatched){name, reason};
}

/* A new case takes the latest old one that matches it, if that is still free.
 */
static struct match *match_cases(const struct result *result, size_t *count)
{
    size_t *firsts = result_first_matches(result, MATCH_THREADS | MATCH_LABEL);
    struct match *matches = memory_new(result->case_count, sizeof *matches);
    struct match **latest =
        memory_new(result->case_count, sizeof(struct match *));
    for (size_t i = 0; i < result->case_count; i++) {
        const struct bench_case *bench = &result->cases[i];
        struct match *waiting = latest[firsts[i]];
        if (bench->source == 0) {
            latest[firsts[i]] = &matches[*count];
            matches[(*count)++].old = bench;
        } else if (waiting && !waiting->new) {
            waiting->new = bench;
        } else {
            matches[(*count)++].new = bench;
        }
    }
    free(latest);
    free(firsts);
    return matches;
}

static struct comparison *add_comparison(struct result *result,
                                         const struct bench_case *bench,
                                         const char *metric)
{
    struct comparison *row = comparison_add(result, bench, metric);
    row->allocator = text_copy(bench->label);
    return row;
}

/* For counts that are sometimes 0, and so have no logarithm: the mean of new
 * less `limit` times old. */
static struct summary excess_of(struct match match, struct criterion criterion,
                                double limit, bool paired, double confidence)
{
    if (!paired) {
        struct summary old =
                           criterion_summary(criterion, match.old, confidence),
                       new =
                           criterion_summary(criterion, match.new, confidence);
        return (struct summary){.mean = new.mean - limit *old.mean,
                                .error = hypot(new.error, limit * old.error),
                                .max = new.max - limit *old.min};
    }
    size_t count = LESSER(match.old->fork_count, match.new->fork_count);
    double *values = memory_new(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = criterion_value(criterion, &match.new->forks[i]) -
                    limit * criterion_value(criterion, &match.old->forks[i]);
    struct summary excess = summary_of(values, count, confidence);
    free(values);
    return excess;
}

static struct ratio ratio_of_match(struct match match,
                                   const struct metric *metric, bool paired,
                                   double confidence)
{
    if (paired)
        return ratio_of_cases(match.new, match.old, metric, confidence);
    struct samples new = case_samples(match.new, metric);
    struct samples old = case_samples(match.old, metric);
    struct ratio ratio = ratio_unpaired(new, old, confidence);
    samples_release(&new);
    samples_release(&old);
    return ratio;
}

static enum verdict verdict_of_ratio(struct ratio ratio, double limit)
{
    if (ratio.low > limit)
        return VERDICT_REGRESSION;
    return ratio.high <= limit ? VERDICT_PASS : VERDICT_INCONCLUSIVE;
}

static enum verdict verdict_of_excess(struct summary excess)
{
    if (excess.max <= 0 || excess.mean + excess.error <= 0)
        return VERDICT_PASS;
    if (excess.mean - excess.error > 0)
        return VERDICT_REGRESSION;
    return VERDICT_INCONCLUSIVE;
}

static void judge(struct result *result, struct match match,
                  struct criterion criterion,
                  const struct compare_request *request, double confidence)
{
    const struct metric *metric = criterion.cost;
    struct summary old = criterion_summary(criterion, match.old, confidence),
                   new = criterion_summary(criterion, match.new, confidence);
    if ((old.n == 0) != (new.n == 0))
        leave_out(
            result, match.new,
            text_format("only one side has a figure for %s", criterion.name));
    if (old.n == 0 || new.n == 0)
        return;
    /* Memory and counts follow a round's data, not the machine's mood. */
    bool paired =
        request->same_seed && (criterion_is(criterion, "rss") ||
                               criterion_is(criterion, "collections"));
    struct ratio ratio = ratio_of_match(match, metric, paired, confidence);
    struct comparison *row = add_comparison(result, match.new, criterion.name);
    row->advisory = !criteria_have(&request->judged, criterion.name);
    row->ratio = ratio.value;
    row->low = ratio.low;
    row->high = ratio.high;
    double limit = 1 + result->threshold;
    row->verdict = verdict_of_ratio(ratio, limit);
    if (comparison_explain_zero(row, criterion, match.old, match.new)) {
        row->verdict = verdict_of_excess(
            excess_of(match, criterion, limit, paired, confidence));
    } else if (!row->advisory && LESSER(old.n, new.n) < 2) {
        row->message =
            text_copy("one fork gives no interval; measure with more --forks");
    }
}

/* Returns false if the pair should have been judged, and could not be. */
static bool compare_pair(struct result *result, struct match match,
                         const struct compare_request *request,
                         double confidence)
{
    if (!match.old || !match.new) {
        leave_out(
            result, match.old ? match.old : match.new,
            text_format("only in %s", result->sources[match.old ? 0 : 1].file));
        return true;
    }
    if (match.old->revision != match.new->revision) {
        leave_out(result, match.new,
                  text_format("the workload's revision differs (%" PRId64
                              ", then %" PRId64 ")",
                              match.old->revision, match.new->revision));
        result_warn(result, "revision",
                    "a workload's revision differs, so its figures do not "
                    "compare; measure the old side again");
        return false;
    }
    if (match.old->status == STATUS_UNSUPPORTED &&
        match.new->status == STATUS_UNSUPPORTED) {
        leave_out(result, match.new, text_copy("unsupported in both"));
        return true;
    }
    if (match.old->status == STATUS_OK && case_failed(match.new)) {
        struct comparison *row = add_comparison(result, match.new, "status");
        row->verdict = VERDICT_REGRESSION;
        row->message = text_format("ok before, and now %s",
                                   status_names[match.new->status]);
        return true;
    }
    if (match.old->status != STATUS_OK || match.new->status != STATUS_OK) {
        leave_out(result, match.new,
                  text_format("%s before, and now %s",
                              status_names[match.old->status],
                              status_names[match.new->status]));
        return match.new->status == STATUS_OK;
    }
    const char *other_data = differences_of_cases(result, match.old, match.new);
    if (other_data) {
        leave_out(result, match.new,
                  text_format("the content of its %s differs", other_data));
        return false;
    }
    if (request->advise_time)
        judge(result, match, criterion_named(result, "time"), request,
              confidence);
    for (size_t i = 0; i < request->judged.count; i++)
        judge(result, match, request->judged.items[i], request, confidence);
    /* A program's own score drifts with the machine, as time does. */
    for (size_t i = 0; request->advise_time && i < result->score_count; i++)
        judge(result, match, criterion_named(result, result->scores[i].name),
              request, confidence);
    return true;
}

void compare_sources(struct result *result,
                     const struct compare_request *request)
{
    differences_of_runs(result, request->same_seed);
    size_t count = 0;
    struct match *matches = match_cases(result, &count);
    double confidence =
        summary_corrected(analysis_confidence(result),
                          (double)count * (double)request->judged.count);
    bool whole = result->complete;
    for (size_t i = 0; i < count; i++)
        whole &= compare_pair(result, matches[i], request, confidence);
    free(matches);

    result->verdict = VERDICT_NONE;
    for (size_t i = 0; i < result->comparison_count; i++)
        if (!result->comparisons[i].advisory)
            result->verdict =
                GREATER(result->verdict, result->comparisons[i].verdict);
    if (result->verdict == VERDICT_NONE ||
        (result->verdict == VERDICT_PASS && !whole))
        result->verdict = VERDICT_INCONCLUSIVE;
}
