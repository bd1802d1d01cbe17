/* The tuner's decisions, on made-up timings. */
#include "tests/unit/made_up.h"

#include "harness/tune/tune.h"

static double setting(const struct spec *spec, const char *name)
{
    const char *value = spec_setting(spec, name);
    return value ? strtod(value, NULL) : 0;
}

/* It needs a heap of 14 MiB, and takes 4 MiB more than its heap. A larger heap
 * is always faster, and batching saves a third. Other keys do nothing. */
static struct made_up_fork collector(const struct spec *spec,
                                     struct random *random)
{
    double heap_bytes =
        fmax(setting(spec, "heap"), spec->heap_multiple * 10 * MIB);
    if (heap_bytes == 0)
        heap_bytes = 20 * MIB;
    if (heap_bytes < 14 * MIB)
        return (struct made_up_fork){STATUS_OOM, 1e7, heap_bytes};
    double time_ns = 1e8 * (1 + 60 * MIB / heap_bytes);
    if (setting(spec, "batch") == 1)
        time_ns *= 2.0 / 3;
    return (struct made_up_fork){STATUS_OK,
                                 time_ns * exp(0.02 * gaussian(random)),
                                 heap_bytes + 4 * MIB};
}

/* No setting matters. Peaks differ by up to 200 KiB, as real small forks' do.
 */
static struct made_up_fork indifferent(const struct spec *spec,
                                       struct random *random)
{
    (void)spec;
    double time_ns = 1e8 * exp(0.05 * gaussian(random));
    return (struct made_up_fork){STATUS_OK, time_ns,
                                 3 * MIB + 200 * KIB * uniform(random)};
}

/* The result lasts until made_up_end. */
static const struct result *tune(const char *specs, made_up_rule *rule,
                                 uint64_t budget_bytes, uint64_t seed)
{
    made_up_start("tune", specs, rule, seed);
    struct tuner tuner = {.session = &made_up.session,
                          .benchmark = &made_up.benchmark,
                          .bases = &made_up.contenders,
                          .budget_bytes = (int64_t)budget_bytes,
                          .max_pause_ns = UNKNOWN,
                          .interleaving.on = true,
                          .max_time_ns = MINUTE_NS};
    tune_run(&tuner);
    tuner_release(&tuner);
    return &made_up.result;
}

TEST(it_fills_the_budget_and_takes_the_switch_that_helps)
{
    const struct result *result = tune("bdwgc", collector, 64 * MIB, 1);
    const struct recommendation *chosen = result->recommendation;
    assert_non_null(strstr(chosen->spec, "batch=1"));
    assert_in_range(chosen->peak_rss_bytes, 58 * MIB, 64 * MIB);
    /* 400 ms untuned, against two thirds of 200 ms in a heap of 60 MiB. */
    assert_near(chosen->speedup, 3, 0.2);
    assert_true(made_up.now_ns <= MINUTE_NS);
    made_up_end();
}

TEST(it_finds_the_smallest_heap_to_its_stated_precision)
{
    const struct result *result = tune("bdwgc", collector, 64 * MIB, 2);
    assert_in_range(result->tuning->smallest_heap_bytes, 14 * MIB,
                    14 * MIB * 105 / 100 + 512 * KIB);
    made_up_end();
}

TEST(settings_that_do_nothing_are_seldom_recommended)
{
    enum { TRIALS = 200 };
    int tuned = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        tuned += !text_equal(
            tune("system", indifferent, 64 * MIB, seed)->recommendation->spec,
            "system");
        made_up_end();
    }
    assert_in_range(tuned, 0, TRIALS / 20);
}

TEST(the_smallest_budget_that_it_names_is_then_accepted)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        const struct result *result = tune("system", indifferent, MIB, seed);
        assert_null(result->recommendation);
        uint64_t named_bytes = (uint64_t)result->tuning->smallest_budget_bytes;
        made_up_end();
        assert_in_range(named_bytes, 3 * MIB + 200 * KIB, 4 * MIB);
        assert_non_null(tune("system", indifferent, named_bytes, seed + 1000)
                            ->recommendation);
        made_up_end();
    }
}

/* Forks are as noisy as on a crowded machine, but sides in turns share most of
 * that. */
static struct made_up_fork noisy_collector(const struct spec *spec,
                                           struct random *random)
{
    static double machine_factor;
    if (!made_up.is_later)
        machine_factor = 2 * exp(0.2 * gaussian(random));
    struct made_up_fork made = collector(spec, random);
    made.time_ns *= machine_factor;
    return made;
}

TEST(one_lucky_fork_does_not_choose_the_heap)
{
    /* The best that fits 80 MiB is a batched heap of 75 MiB. Within 10% of its
     * time are heaps from 62 MiB. */
    int good = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        const struct recommendation *chosen =
            tune("bdwgc", noisy_collector, 80 * MIB, seed)->recommendation;
        good += strstr(chosen->spec, "batch=1") &&
                chosen->peak_rss_bytes >= (int64_t)(66 * MIB);
        made_up_end();
    }
    assert_in_range(good, 95, 100);
}

/* In long forks its tables grow by 3 MiB. */
static struct made_up_fork swelling_collector(const struct spec *spec,
                                              struct random *random)
{
    struct made_up_fork made = collector(spec, random);
    made.rss_bytes += made_up.iterations > 1 ? 3 * MIB : 0;
    return made;
}

TEST(a_heap_that_is_just_too_large_gives_way_to_one_just_smaller)
{
    const struct recommendation *chosen =
        tune("bdwgc", swelling_collector, 64 * MIB, 1)->recommendation;
    /* 64 MiB, less 1% of margin and 7 MiB beside the heap. */
    assert_non_null(strstr(chosen->spec, "heap=56M:batch=1"));
    made_up_end();
}

/* Any setting halves the time, but then memory grows with every iteration. */
static struct made_up_fork hoarder(const struct spec *spec,
                                   struct random *random)
{
    (void)random;
    if (spec->settings.count == 0)
        return (struct made_up_fork){STATUS_OK, 2e8, 20 * MIB};
    return (struct made_up_fork){STATUS_OK, 1e8,
                                 20 * MIB * (double)made_up.iterations};
}

TEST(a_setting_that_outgrows_the_budget_later_is_not_recommended)
{
    assert_string_equal(
        tune("jemalloc", hoarder, 64 * MIB, 1)->recommendation->spec,
        "jemalloc");
    made_up_end();
}

TEST(a_budget_below_the_live_data_is_not_searched)
{
    const struct result *result = tune("bdwgc", collector, 8 * MIB, 1);
    assert_null(result->recommendation);
    assert_int_equal(result->case_count, 1);
    made_up_end();
}

RUN_TESTS(T(a_setting_that_outgrows_the_budget_later_is_not_recommended),
          T(a_heap_that_is_just_too_large_gives_way_to_one_just_smaller),
          T(a_budget_below_the_live_data_is_not_searched),
          T(one_lucky_fork_does_not_choose_the_heap),
          T(it_fills_the_budget_and_takes_the_switch_that_helps),
          T(it_finds_the_smallest_heap_to_its_stated_precision),
          T(settings_that_do_nothing_are_seldom_recommended),
          T(the_smallest_budget_that_it_names_is_then_accepted))
