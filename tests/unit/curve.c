/* The search for least heaps, on made-up collectors. */
#include "tests/unit/made_up.h"

#include "harness/analysis/findings/curves.h"
#include "harness/curve/curve.h"

static double heap_mib(const struct spec *spec)
{
    return strtod(spec_setting(spec, "heap"), NULL) / MIB;
}

/* bdwgc needs 13 MiB, and below that it thrashes until it is stopped. copying
 * needs 21 MiB. Each takes 100 ms, and longer in a tight heap. */
static struct made_up_fork rule(const struct spec *spec, struct random *random)
{
    (void)random;
    if (!spec->known->backend->collects)
        return (struct made_up_fork){STATUS_OK, 1e8, 11 * MIB};
    bool moves = spec->known->backend->moves;
    if (heap_mib(spec) < (moves ? 21 : 13))
        return moves ? (struct made_up_fork){STATUS_OOM, 1e7}
                     : (struct made_up_fork){STATUS_TIMEOUT,
                                             (double)made_up.timeout_ns};
    return (struct made_up_fork){STATUS_OK, 1e8 + 1e9 / heap_mib(spec),
                                 heap_mib(spec) * MIB};
}

/* The same, but in 13 MiB its first fork is the only one to get through. */
static struct made_up_fork lucky_rule(const struct spec *spec,
                                      struct random *random)
{
    static int tries;
    if (heap_mib(spec) == 13 && tries++ > 0)
        return (struct made_up_fork){STATUS_OOM, 1e7};
    return rule(spec, random);
}

static struct survey survey;
static struct curves curves;

static void start(const char *specs, made_up_rule *how, int64_t max_time_ns)
{
    made_up_start("curve", specs, how, 1);
    survey = (struct survey){&made_up.session, &made_up.benchmark,
                             &made_up.contenders, max_time_ns, 10};
    curve_run(&survey);
    curves_init(&curves, &made_up.result);
}

static void end(void)
{
    curves_release(&curves);
    contenders_release(&survey.opened);
    made_up_end();
}

TEST(least_heaps_are_exact_and_the_sizes_are_shared)
{
    start("bdwgc,copying,mimalloc", rule, 150 * SECOND_NS);
    assert_int_equal(curves.items[0].bounds.least->fixed_heap_bytes, 13 * MIB);
    assert_int_equal(curves.items[0].bounds.too_small->fixed_heap_bytes,
                     12 * MIB);
    assert_int_equal(curves.items[1].bounds.least->fixed_heap_bytes, 21 * MIB);
    assert_int_equal(curves.items[0].points[0].bench->fixed_heap_bytes,
                     17 * MIB);
    assert_int_equal(curves.items[1].points[0].bench->fixed_heap_bytes,
                     26 * MIB);
    assert_int_equal(curves.items[1].points[0].wall.n, 10);
    /* 100 ms + 1 s / 26, over the malloc's 100 ms. */
    assert_true(fabs(curves.items[1].points[0].overhead_wall - 1.3846) < 0.001);
    assert_true(made_up.now_ns < 40 * SECOND_NS);
    end();
}

TEST(a_heap_that_passed_by_luck_is_not_the_least)
{
    start("bdwgc", lucky_rule, 150 * SECOND_NS);
    assert_int_equal(curves.items[0].bounds.least->fixed_heap_bytes, 14 * MIB);
    end();
}

TEST(a_short_time_gives_bounds_and_fewer_rounds)
{
    start("bdwgc,copying", rule, 4 * SECOND_NS);
    assert_false(curves.items[0].bounds.is_narrow);
    assert_true(curves.items[0].points[0].wall.n > 0);
    assert_true(made_up.now_ns <= 5 * SECOND_NS);
    end();
}

RUN_TESTS(T(least_heaps_are_exact_and_the_sizes_are_shared),
          T(a_heap_that_passed_by_luck_is_not_the_least),
          T(a_short_time_gives_bounds_and_fewer_rounds))
