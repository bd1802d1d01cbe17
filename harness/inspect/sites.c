#include "harness/inspect/sites.h"

#include <math.h>
#include <string.h>

#include "harness/inspect/naming.h"
#include "harness/stats/trend.h"

/* Growth counts if it is this many deviations of the sampling. */
#define SURE_DEVIATIONS 2.5
enum { MOST_SITES = 10, LEAST_SHARE_DIVISOR = 50 };

/* Two snapshots around the end of the warm-up, and the last three. A function
 * grows only if it holds more at all of those than at both of these. */
enum { BEFORE_FIRST, FIRST, EARLY_MOMENTS, LAST = EARLY_MOMENTS + 2, MOMENTS };

/* Of one stack, and then of one function. */
struct growth {
    uint32_t stack;
    struct site site;
    double bytes[MOMENTS], variance;
    double usable_bytes, sought_bytes, lost_bytes;
};

/* One call can make a stack and a block too. */
static struct growth *growth_of(struct growth *growths,
                                const struct stack_load *load)
{
    struct growth *growth = &growths[load->stack * SITE_KINDS + load->kind];
    growth->stack = load->stack;
    growth->site.kind = load->kind;
    return growth;
}

static double gain_bytes(const struct growth *growth)
{
    return growth->bytes[LAST] - growth->bytes[FIRST];
}

/* Returns false if the run has too few. */
static bool choose_moments(const struct stacks *stacks,
                           const struct snapshot *moments[MOMENTS])
{
    if (stacks->snapshot_count <= MOMENTS)
        return false;
    /* The very last may have caught the program freeing all on its way out. */
    const struct snapshot *last =
                              &stacks->snapshots[stacks->snapshot_count - 1],
                          *first = stacks->snapshots + 1;
    if (last->total_bytes < last[-1].total_bytes / 2)
        last--;
    while (first + 3 < last &&
           (double)first->at_ns < TREND_WARMUP_SHARE * (double)last->at_ns)
        first++;
    moments[BEFORE_FIRST] = first - 1;
    moments[FIRST] = first;
    for (int i = EARLY_MOMENTS; i < MOMENTS; i++)
        moments[i] = last - (LAST - i);
    return true;
}

static void add_moment(struct growth *growths, const struct snapshot *snapshot,
                       int moment)
{
    for (size_t i = 0; i < snapshot->load_count; i++) {
        const struct stack_load *load = &snapshot->loads[i];
        struct growth *growth = growth_of(growths, load);
        growth->bytes[moment] += load->bytes;
        growth->variance +=
            moment == FIRST || moment == LAST ? load->variance : 0;
        growth->usable_bytes += moment == LAST ? load->usable_bytes : 0;
    }
}

/* From the latest snapshot that looked for pointers, scaled up to the whole
 * run. */
static void add_lost(struct growth *growths, const struct stacks *stacks,
                     const struct snapshot *last)
{
    bool is_found = false;
    for (const struct snapshot *at = last;
         !is_found && at > stacks->snapshots && at->at_ns > last->at_ns / 3;
         at--) {
        double scale = (double)last->at_ns / (double)at->at_ns;
        for (size_t i = 0; i < at->load_count; i++) {
            const struct stack_load *load = &at->loads[i];
            growth_of(growths, load)->sought_bytes +=
                scale * load->sought_bytes;
            growth_of(growths, load)->lost_bytes += scale * load->lost_bytes;
            is_found |= load->sought_bytes > 0;
        }
    }
}

static void name_all(struct growth *growths, size_t count,
                     const struct stacks *stacks)
{
    const char **texts = memory_new(count, sizeof *texts);
    struct site *sites = memory_new(count, sizeof *sites);
    for (size_t i = 0; i < count; i++) {
        texts[i] = stacks->texts.items[growths[i].stack];
        sites[i] = growths[i].site;
    }
    naming_name_all(texts, count, sites);
    for (size_t i = 0; i < count; i++)
        growths[i].site = sites[i];
    free(texts);
    free(sites);
}

static int compare_functions(const struct growth *a, const struct growth *b)
{
    return a->site.kind != b->site.kind
               ? ORDER(a->site.kind, b->site.kind)
               : strcmp(a->site.function, b->site.function);
}

static int worst_first(const void *left, const void *right)
{
    const struct growth *a = left, *b = right;
    int order = ORDER(b->site.lost == MAYBE_YES, a->site.lost == MAYBE_YES);
    return order != 0 ? order : ORDER(gain_bytes(b), gain_bytes(a));
}

static int by_function_then_growth(const void *left, const void *right)
{
    int order = compare_functions(left, right);
    return order != 0 ? order : worst_first(left, right);
}

/* Each function keeps the place of its stack that grew most. Returns their
 * number. */
static size_t merge_by_function(struct growth *growths, size_t count)
{
    qsort(growths, count, sizeof *growths, by_function_then_growth);
    size_t merged = 0;
    for (struct growth *growth = growths; growth < END_OF(growths, count);
         growth++) {
        if (merged == 0 ||
            compare_functions(&growths[merged - 1], growth) != 0) {
            growths[merged++] = *growth;
            continue;
        }
        struct growth *sum = &growths[merged - 1];
        for (int i = 0; i < MOMENTS; i++)
            sum->bytes[i] += growth->bytes[i];
        sum->variance += growth->variance;
        sum->usable_bytes += growth->usable_bytes;
        sum->sought_bytes += growth->sought_bytes;
        sum->lost_bytes += growth->lost_bytes;
        shape_release(&site_shape, &growth->site);
    }
    return merged;
}

static bool is_sure(const struct growth *growth)
{
    double late_bytes = growth->bytes[LAST];
    for (int i = EARLY_MOMENTS; i < LAST; i++)
        late_bytes = fmin(late_bytes, growth->bytes[i]);
    double lasting_bytes =
        late_bytes - fmax(growth->bytes[BEFORE_FIRST], growth->bytes[FIRST]);
    double least_bytes = growth->site.kind == SITE_BLOCKS
                             ? TREND_LIVE_FLOOR.bytes
                             : TREND_RSS_FLOOR.bytes;
    return gain_bytes(growth) >
               fmax(SURE_DEVIATIONS * sqrt(growth->variance), least_bytes) &&
           lasting_bytes > gain_bytes(growth) / 4;
}

/* Takes over the names of those that it lists. */
static void add_sites(struct fork *fork, struct growth *growths, size_t count,
                      double seconds)
{
    double gained_bytes = 0, requested_bytes = 0, usable_bytes = 0;
    for (struct growth *growth = growths; growth < END_OF(growths, count);
         growth++) {
        if (!is_sure(growth) ||
            (growth->site.lost != MAYBE_YES &&
             gain_bytes(growth) < gained_bytes / (double)LEAST_SHARE_DIVISOR))
            continue;
        gained_bytes += gain_bytes(growth);
        if (growth->site.kind == SITE_BLOCKS) {
            requested_bytes += gain_bytes(growth);
            usable_bytes +=
                gain_bytes(growth) * growth->usable_bytes / growth->bytes[LAST];
        }
        if (fork->site_count == MOST_SITES) {
            fork->more_sites = GREATER(fork->more_sites, 0) + 1;
            continue;
        }
        growth->site.growth_bytes_per_second = gain_bytes(growth) / seconds;
        growth->site.live_bytes = llround(growth->bytes[LAST]);
        *APPEND(fork->sites, fork->site_count) = growth->site;
        growth->site = (struct site){0};
    }
    if (requested_bytes > 0)
        fork->rounding = usable_bytes / requested_bytes;
}

void sites_find(struct fork *fork, const struct stacks *stacks)
{
    const struct snapshot *moments[MOMENTS];
    if (!choose_moments(stacks, moments))
        return;
    struct growth *growths =
        memory_new(stacks->texts.count * SITE_KINDS, sizeof *growths);
    for (int i = 0; i < MOMENTS; i++)
        add_moment(growths, moments[i], i);
    add_lost(growths, stacks, moments[LAST]);
    size_t count = 0;
    for (size_t i = 0; i < stacks->texts.count * SITE_KINDS; i++)
        if (gain_bytes(&growths[i]) != 0)
            growths[count++] = growths[i];
    name_all(growths, count, stacks);
    count = merge_by_function(growths, count);
    for (struct growth *growth = growths; growth < END_OF(growths, count);
         growth++)
        if (growth->sought_bytes > 0)
            growth->site.lost = growth->lost_bytes > gain_bytes(growth) / 2
                                    ? MAYBE_YES
                                    : MAYBE_NO;
    qsort(growths, count, sizeof *growths, worst_first);
    add_sites(fork, growths, count,
              (double)(moments[LAST]->at_ns - moments[FIRST]->at_ns) /
                  (double)SECOND_NS);
    for (size_t i = 0; i < count; i++)
        shape_release(&site_shape, &growths[i].site);
    free(growths);
}
