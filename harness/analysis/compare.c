#include "harness/analysis/compare.h"

#include <inttypes.h>
#include <math.h>

#include "harness/analysis/analysis.h"
#include "harness/analysis/criteria.h"
#include "harness/model/match.h"

struct match {
    const struct bench_case *old, *new;
};

static void leave_out(struct result *result, const struct bench_case *bench,
                      char *reason)
{
    char *name = analysis_benchmark_name(bench);
    text_append(&name, " on ", "%s", bench->allocator.label);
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
    row->allocator = text_copy(bench->allocator.label);
    return row;
}

/* For counts that are sometimes 0, and so have no logarithm: the mean of new
 * less `limit` times old. */
static struct summary excess_of(struct match match, enum criterion criterion,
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
                  enum criterion criterion,
                  const struct compare_request *request, double confidence)
{
    const struct metric *metric = criterion_metric(criterion);
    struct summary old = criterion_summary(criterion, match.old, confidence),
                   new = criterion_summary(criterion, match.new, confidence);
    if ((old.n == 0) != (new.n == 0))
        leave_out(result, match.new,
                  text_format("only one side has a figure for %s",
                              criterion_names[criterion]));
    if (old.n == 0 || new.n == 0)
        return;
    /* Memory and counts follow a round's data, not the machine's mood. */
    bool paired = request->same_seed && (criterion == CRITERION_RSS ||
                                         criterion == CRITERION_COLLECTIONS);
    struct ratio ratio = ratio_of_match(match, metric, paired, confidence);
    struct comparison *row =
        add_comparison(result, match.new, criterion_names[criterion]);
    row->advisory = !(request->judged & (1U << criterion));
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

static struct brief describe_passes(const struct bench_case *bench)
{
    const struct fork *fork = case_first_fork(bench);
    if (!fork)
        return brief_format("no passes");
    size_t warmup = (size_t)(fork_first_measured(fork) - fork->iterations);
    return brief_format(
        "%zu warm-up and %zu measured %s", warmup,
        fork->iteration_count - warmup,
        bench->iteration_ns == UNKNOWN
            ? "passes"
            : brief_format("iterations of %s",
                           units_time((double)bench->iteration_ns).text)
                  .text);
}

static void warn_of_other_passes(struct result *result, struct match match)
{
    struct brief old = describe_passes(match.old),
                 new = describe_passes(match.new);
    if (!text_equal(old.text, new.text))
        result_warn(result, "iterations",
                    "the forks differ, which may explain any change: %s had "
                    "%s, and has %s; "
                    "measure both with one --mode, --warmup and --iterations",
                    match.new->workload, old.text, new.text);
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
    warn_of_other_passes(result, match);
    const char *old_version = match.old->allocator.version,
               *new_version = match.new->allocator.version;
    if (old_version && new_version && !text_equal(old_version, new_version))
        result_warn(result,
                    brief_format("version-%s", match.new->allocator.name).text,
                    "%s went from version %s to %s", match.new->allocator.name,
                    old_version, new_version);
    for (enum criterion criterion = 0; criterion < CRITERION_COUNT; criterion++)
        if (request->judged & (1U << criterion) ||
            (criterion == CRITERION_TIME && request->advise_time))
            judge(result, match, criterion, request, confidence);
    return true;
}

static void warn_of_differences(struct result *result, const char *what,
                                json_t *old, json_t *new)
{
    char *changes = NULL;
    const char *key;
    json_t *before;
    json_object_foreach (old, key, before) {
        json_t *after = json_object_get(new, key);
        bool passing = text_equal(key, "available_bytes") ||
                       text_equal(key, "other_load_cpus");
        if (passing || !after || json_equal(before, after))
            continue;
        char *from = json_dumps(before, JSON_ENCODE_ANY),
             *to = json_dumps(after, JSON_ENCODE_ANY);
        text_append(&changes, "; ", "%s was %s, and is %s", key, from, to);
        free(from);
        free(to);
    }
    if (changes)
        result_warn(result, what,
                    "the %s differs, which may explain any change: %s", what,
                    changes);
    free(changes);
}

void compare_sources(struct result *result,
                     const struct compare_request *request)
{
    warn_of_differences(result, "machine", result->sources[0].machine,
                        result->sources[1].machine);
    warn_of_differences(result, "build", result->sources[0].build,
                        result->sources[1].build);

    size_t count = 0;
    struct match *matches = match_cases(result, &count);
    double confidence =
        summary_corrected(analysis_confidence(result),
                          (double)count * __builtin_popcount(request->judged));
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
