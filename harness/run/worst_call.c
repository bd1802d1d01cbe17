#include "harness/run/worst_call.h"

#include <string.h>

enum { REMEMBERED_FORKS = 3 };

/* Of one stretch. No call in it took longer than `ns` in every fork. On a busy
 * machine, each fork may yet have been held up somewhere within it. So the
 * bound counts only once two forks agree on which call was slowest. */
struct bound {
    uint32_t ns;
    uint16_t places[REMEMBERED_FORKS];
    uint8_t place_count;
    bool is_agreed;
};

struct call_bounds {
    unsigned length_bits;
    size_t fork_count;
    struct bound items[STRETCH_COUNT];
};

static void narrow(struct bound *bound, struct slow_call call, size_t fork)
{
    bound->ns = bound->place_count == 0 ? call.ns : LESSER(bound->ns, call.ns);
    for (size_t i = 0; i < bound->place_count; i++)
        bound->is_agreed |= bound->places[i] == (uint16_t)call.place;
    size_t at = bound->place_count < REMEMBERED_FORKS ? bound->place_count++
                                                      : fork % REMEMBERED_FORKS;
    bound->places[at] = (uint16_t)call.place;
}

/* A collection holds up a call, though not the same one in each fork. */
static int64_t least_longest_pause_ns(const struct bench_case *bench)
{
    int64_t least_ns = INT64_MAX;
    for (size_t i = 0; i < bench->fork_count; i++)
        least_ns = LESSER(least_ns, bench->forks[i].pause_max_ns);
    return least_ns;
}

void worst_call_update(struct call_bounds **bounds, struct stretches *calls,
                       struct bench_case *bench)
{
    struct call_bounds *all = *bounds =
        *bounds ? *bounds : memory_new(1, sizeof *all);
    /* Forks of a set time differ in their number of calls. */
    if (calls->length_bits > all->length_bits) {
        memset(all, 0, sizeof *all);
        all->length_bits = calls->length_bits;
    }
    while (calls->length_bits < all->length_bits)
        stretches_lengthen(calls);
    bench->worst_call_ns = UNKNOWN;
    for (size_t i = 0; i < STRETCH_COUNT; i++) {
        if (calls->slowest[i].ns > 0)
            narrow(&all->items[i], calls->slowest[i], all->fork_count);
        if (all->items[i].is_agreed)
            bench->worst_call_ns =
                GREATER(bench->worst_call_ns, (int64_t)all->items[i].ns);
    }
    if (++all->fork_count > 1)
        bench->worst_call_ns =
            GREATER(bench->worst_call_ns, least_longest_pause_ns(bench));
}
