#include "harness/run/setting_search.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>

#define NOTABLY_LESS 0.98

enum { MOST_ROWS = 16 };

bool settings_share_a_key(const char *keys, const char *others)
{
    for (const char *key = others; key; key = strchr(key + 1, ':'))
        if (strstr(keys,
                   brief_format("%.*s", (int)strcspn(key, "=") + 1, key).text))
            return true;
    return false;
}

void setting_search(const struct tunable *rows, unsigned aims,
                    double plain_cost, setting_trial *trial, void *context)
{
    double costs[MOST_ROWS] = {0};
    size_t order[MOST_ROWS], count = 0;
    for (; rows && rows[count].keys && count < MOST_ROWS; count++)
        if (isnan(costs[count] = rows[count].acts_on & aims
                                     ? trial(context, rows[count].keys)
                                     : INFINITY))
            return;
    gsl_sort_index(order, costs, 1, count);
    if (count == 0 || isinf(costs[order[0]]))
        return;
    char *best = text_copy(rows[order[0]].keys), *all = text_copy(best);
    double least = costs[order[0]];
    for (size_t i = 1; i < count && isfinite(costs[order[i]]); i++) {
        const char *keys = rows[order[i]].keys;
        if (!settings_share_a_key(all, keys))
            text_append(&all, "", "%s", keys);
        if (costs[order[i]] > NOTABLY_LESS * plain_cost ||
            settings_share_a_key(best, keys))
            continue;
        char *both = text_format("%s%s", best, keys);
        double cost = trial(context, both);
        if (cost < NOTABLY_LESS * least) {
            least = cost;
            text_replace(&best, both);
        }
        free(both);
    }
    if (!text_equal(all, best))
        trial(context, all);
    free(best);
    free(all);
}
