#include "harness/analysis/findings/differences.h"

#include "harness/analysis/analysis.h"
#include "harness/base/text.h"

static struct brief describe_passes(const struct bench_case *bench)
{
    const struct fork *fork = case_first_fork(bench);
    if (!fork)
        return brief_format("no passes");
    size_t warmup = (size_t)(fork_first_measured(fork) - fork->iterations);
    /* A runtime decides for itself how long it warms up. */
    bool is_settled = fork->idle_rss_bytes != UNKNOWN && warmup > 0;
    return brief_format(
        "%s warm-up and %zu measured %s",
        is_settled ? "its own" : brief_format("%zu", warmup).text,
        fork->iteration_count - warmup,
        bench->iteration_ns == UNKNOWN
            ? "passes"
            : brief_format("iterations of %s",
                           units_time((double)bench->iteration_ns).text)
                  .text);
}

static bool is_passing(const char *key)
{
    return text_equal(key, "available_bytes") ||
           text_equal(key, "other_load_cpus") ||
           text_equal(key, "quota_throttled_ns");
}

static void append_change(char **changes, const char *key, json_t *before,
                          json_t *after)
{
    char *from = json_dumps(before, JSON_ENCODE_ANY),
         *to = json_dumps(after, JSON_ENCODE_ANY);
    text_append(changes, "; ", "%s was %s, and is %s", key,
                from ? from : "not set", to ? to : "not set");
    free(from);
    free(to);
}

/* NULL if there are none. A key that only one has counts if `absence_counts`.
 */
static char *list_changes(json_t *old, json_t *new, bool absence_counts)
{
    char *changes = NULL;
    const char *key;
    json_t *value;
    json_object_foreach (old, key, value) {
        json_t *after = json_object_get(new, key);
        if (!is_passing(key) && (after || absence_counts) &&
            !json_equal(value, after))
            append_change(&changes, key, value, after);
    }
    json_object_foreach (new, key, value)
        if (absence_counts && !json_object_get(old, key))
            append_change(&changes, key, NULL, value);
    return changes;
}

static void warn_of_record(struct result *result, const char *what, json_t *old,
                           json_t *new)
{
    char *changes = list_changes(old, new, false);
    if (changes)
        result_warn(result, what,
                    "the %s differs, which may explain any change: %s", what,
                    changes);
    free(changes);
}

void differences_of_runs(struct result *result, bool same_seed)
{
    warn_of_record(result, "machine", result->sources[0].machine,
                   result->sources[1].machine);
    warn_of_record(result, "build", result->sources[0].build,
                   result->sources[1].build);
    if (!same_seed)
        result_warn(result, "seed",
                    "the seed differs, and with it the workloads' data; "
                    "measure both with one --seed");
}

static bool has_jitter(const struct bench_case *bench)
{
    return bench->forks[bench->fork_count - 1].jitter_bytes > 0;
}

static void warn_of_forks(struct result *result, const struct bench_case *old,
                          const struct bench_case *new)
{
    struct brief before = describe_passes(old), after = describe_passes(new);
    char *name = analysis_benchmark_name(new);
    text_append(&name, " on ", "%s", new->allocator.label);
    if (!text_equal(before.text, after.text))
        result_warn_of(
            result, "iterations", name,
            "the forks differ, which may explain any change: %s had %s, and "
            "has %s; measure both with one --mode, --warmup and --iterations",
            name, before.text, after.text);
    else if (old->warmup_ns != new->warmup_ns)
        result_warn(result, "warmup-time",
                    "the warm-up's length differs, which may explain any "
                    "change; measure both with one --warmup-time");
    if (old->fork_count > 1 && new->fork_count > 1 &&
        has_jitter(old) != has_jitter(new))
        result_warn(
            result, "jitter",
            "only one run had --no-jitter, which can move a peak by megabytes");
    free(name);
}

static bool both_known_and_differ(const char *old, const char *new)
{
    return old && new && !text_equal(old, new);
}

static void warn_of_allocator(struct result *result,
                              const struct allocator_record *old,
                              const struct allocator_record *new)
{
    if (!text_equal(old->name, new->name))
        result_warn_once(result, "allocator",
                         "%s stood for %s, and stands for %s", new->label,
                         old->name, new->name);
    else if (both_known_and_differ(old->version, new->version))
        result_warn(result, brief_format("version-%s", new->name).text,
                    "%s went from version %s to %s", new->name, old->version,
                    new->version);
    else if (both_known_and_differ(old->digest, new->digest))
        result_warn_once(result, "library",
                         "%s is another build of its library", new->label);

    char *changes = list_changes(old->settings, new->settings, true);
    if (!changes)
        changes = list_changes(old->effective, new->effective, false);
    if (changes)
        result_warn_once(
            result, "settings",
            "the settings of %s differ, which may explain any change: %s",
            new->label, changes);
    free(changes);
}

const char *differences_of_cases(struct result *result,
                                 const struct bench_case *old,
                                 const struct bench_case *new)
{
    warn_of_forks(result, old, new);
    warn_of_allocator(result, &old->allocator, &new->allocator);
    if (!old->inputs || !new->inputs)
        return NULL;

    static const char *const data[] = {"trace", "input"};
    for (size_t i = 0; i < COUNT_OF(data); i++) {
        json_t *before = json_object_get(old->inputs, data[i]),
               *after = json_object_get(new->inputs, data[i]);
        if ((before || after) && !json_equal(before, after)) {
            result_warn(result, data[i],
                        "the content of --%s differs, so the two runs did "
                        "other work; measure both on one file",
                        data[i]);
            return data[i];
        }
    }
    /* A new build of the program may be the very thing to judge. */
    const char *key;
    json_t *before;
    json_object_foreach (old->inputs, key, before) {
        json_t *after = json_object_get(new->inputs, key);
        if (after && !json_equal(before, after))
            result_warn_once(
                result, "inputs",
                "the content of the %s differs, which may explain any change",
                key);
    }
    return NULL;
}
