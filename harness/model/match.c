#include "harness/model/match.h"

#include <string.h>

static int compare_values(json_t *a, json_t *b)
{
    if (json_is_integer(a) && json_is_integer(b))
        return ORDER(json_integer_value(a), json_integer_value(b));
    if (!a || !b)
        return ORDER(a != NULL, b != NULL);
    if (json_typeof(a) != json_typeof(b))
        return ORDER(json_typeof(a), json_typeof(b));
    size_t flags = JSON_ENCODE_ANY | JSON_SORT_KEYS;
    char *a_text = memory_checked(json_dumps(a, flags));
    char *b_text = memory_checked(json_dumps(b, flags));
    int order = strcmp(a_text, b_text);
    free(a_text);
    free(b_text);
    return order;
}

/* Of `earliest` and the keys of `a` whose value `b` lacks, the first in the
 * alphabet; NULL if there is none. */
static const char *earliest_difference(json_t *a, json_t *b,
                                       const char *earliest)
{
    const char *key;
    json_t *value;
    json_object_foreach (a, key, value) {
        bool is_earlier = !earliest || strcmp(key, earliest) < 0;
        if (is_earlier && !json_equal(value, json_object_get(b, key)))
            earliest = key;
    }
    return earliest;
}

/* The order of keys does not matter, and NULL is an empty object. */
static int compare_objects(json_t *a, json_t *b)
{
    if (a == b)
        return 0;
    const char *key =
        earliest_difference(a, b, earliest_difference(b, a, NULL));
    if (!key)
        return 0;
    return compare_values(json_object_get(a, key), json_object_get(b, key));
}

int case_compare(const struct bench_case *a, const struct bench_case *b,
                 unsigned aspects)
{
    int order = strcmp(a->workload, b->workload);
    if (order == 0 && aspects & MATCH_THREADS)
        order = ORDER(a->threads, b->threads);
    if (order == 0 && aspects & MATCH_REVISION)
        order = ORDER(a->revision, b->revision);
    if (order == 0 && aspects & MATCH_SOURCE)
        order = ORDER(a->source, b->source);
    if (order == 0 && aspects & MATCH_STAGE)
        order = ORDER(a->stage, b->stage);
    if (order == 0 && aspects & MATCH_LABEL)
        order = strcmp(a->label, b->label);
    if (order == 0)
        order = compare_objects(a->params, b->params);
    if (order == 0 && aspects & MATCH_CHOICES)
        order = compare_objects(a->chosen, b->chosen);
    return order;
}

struct sort_item {
    const struct bench_case *bench;
    unsigned aspects;
};

/* Cases that match stay in the order of the result. */
static int compare_items(const void *left, const void *right)
{
    const struct sort_item *a = left, *b = right;
    int order = case_compare(a->bench, b->bench, a->aspects);
    return order != 0 ? order : ORDER(a->bench, b->bench);
}

size_t *result_first_matches(const struct result *result, unsigned aspects)
{
    size_t count = result->case_count;
    struct sort_item *sorted = memory_new(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (struct sort_item){&result->cases[i], aspects};
    qsort(sorted, count, sizeof *sorted, compare_items);

    size_t *firsts = memory_new(count, sizeof *firsts);
    const struct bench_case *first = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!first || case_compare(first, sorted[i].bench, aspects) != 0)
            first = sorted[i].bench;
        firsts[sorted[i].bench - result->cases] =
            (size_t)(first - result->cases);
    }
    free(sorted);
    return firsts;
}
