#include "tests/unit/unit.h"

#include "tests/unit/gate_simulation.h"

TEST(the_test_vector_matches)
{
    static const double ratios[] = {1.10, 1.12, 1.04, 1.09, 1.50, 1.08};
    struct sequential test;
    sequential_init(&test);
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        sequential_add(&test, log(ratios[i]) - log(1.05));
    assert_near(test.mean_up, 5.747228, 1e-6);
    assert_near(test.mean_down, 0.104483, 1e-6);
}

TEST(false_alarms_at_the_threshold_stay_under_five_percent)
{
    enum { TRIALS = 2000 };
    static const char *const names[] = {"normal", "recorded", "drifting",
                                        "heavy-tailed"};
    for (enum noise_kind kind = NOISE_NORMAL; kind <= NOISE_HEAVY_TAILED;
         kind++) {
        struct machine_noise noise = {kind, 0.03, {1}, noise_load()};
        int alarms = 0;
        double pairs = 0;
        for (int i = 0; i < TRIALS; i++)
            alarms += simulate_gate(&noise, 1.05, 1.05, true, &pairs) ==
                      VERDICT_REGRESSION;
        print_message("# %s noise: %.2f%% false alarms\n", names[kind],
                      100.0 * alarms / TRIALS);
        assert_in_range(alarms, 1, TRIALS / 20);
    }
}

TEST(a_regression_is_caught_and_an_unchanged_suite_passes)
{
    struct machine_noise noise = {NOISE_NORMAL, 0.03, {2}};
    double all_pairs = 0, fast_pairs = 0;
    for (int i = 0; i < 100; i++) {
        assert_int_equal(simulate_gate(&noise, 1, 1, false, &all_pairs),
                         VERDICT_PASS);
        assert_int_equal(simulate_gate(&noise, 1, 1.15, true, &fast_pairs),
                         VERDICT_REGRESSION);
    }
    assert_true(fast_pairs < all_pairs / 2);
}

TEST(the_interval_holds_though_the_run_stops_on_its_data)
{
    enum { TRIALS = 1000, MOST_PAIRS = 60 };
    struct machine_noise noise = {NOISE_HEAVY_TAILED, 0.02, {3}};
    int too_high = 0, too_low = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double logs[MOST_PAIRS];
        size_t count = 0;
        struct sequential test;
        sequential_init(&test);
        do {
            logs[count] = next_pair_log(&noise, 1.05);
            sequential_add(&test, logs[count++] - log(1.05));
        } while (count < MOST_PAIRS &&
                 sequential_verdict(&test, 0.05, 0.05) == VERDICT_INCONCLUSIVE);
        struct ratio ratio =
            sequential_interval((struct sequence){logs, count}, 0.05);
        too_high += ratio.low > 1.05;
        too_low += ratio.high < 1.05;
    }
    assert_in_range(too_high, 1, TRIALS / 20);
    assert_in_range(too_low, 1, TRIALS / 20);
}

TEST(wealth_stays_finite_over_many_pairs)
{
    struct sequential test;
    sequential_init(&test);
    for (int i = 0; i < 5000; i++)
        sequential_add(&test, -1);
    assert_true(isfinite(test.mean_down));
    assert_int_equal(sequential_verdict(&test, 0.05, 0.05), VERDICT_PASS);
}

/* Six noisy whole pairs, then steady interleaved ones, as a real gate has. */
static enum verdict gate_with_turns(double true_ratio, uint64_t seed,
                                    int64_t *pairs)
{
    static const struct noise *recorded;
    if (!recorded)
        recorded = noise_load();
    struct machine_noise whole = {NOISE_RECORDED, .random = {seed}, recorded,
                                  seed};
    struct machine_noise in_turns = {NOISE_NORMAL, 0.014, {~seed}};
    struct gate gate;
    gate_init(&gate, &(struct gate_rules){1, 1, 0.01, 0.05, 1, 500,
                                          .may_take_turns = true});
    while (gate_next(&gate) != GATE_DONE) {
        if (gate_wants_turns(&gate, 0))
            gate_observe_turns(&gate, 0, next_pair_log(&in_turns, true_ratio));
        else
            gate_observe(&gate, 0,
                         &(double){next_pair_log(&whole, true_ratio)});
    }
    *pairs += gate.benchmarks->pairs;
    enum verdict verdict = gate_verdict(&gate);
    gate_release(&gate);
    return verdict;
}

TEST(going_on_in_turns_keeps_the_guarantee_and_decides_soon)
{
    enum { TRIALS = 4000 };
    int at_threshold[VERDICT_REGRESSION + 1] = {0}, caught = 0;
    int64_t ignored = 0, pairs = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        at_threshold[gate_with_turns(1.01, seed, &ignored)]++;
        caught += gate_with_turns(1.03, seed, &pairs) == VERDICT_REGRESSION;
    }
    print_message("in turns: %d false alarms and %d false passes in %d\n",
                  at_threshold[VERDICT_REGRESSION], at_threshold[VERDICT_PASS],
                  TRIALS);
    assert_in_range(at_threshold[VERDICT_REGRESSION], 0, TRIALS / 20);
    assert_in_range(at_threshold[VERDICT_PASS], 0, TRIALS / 20);
    assert_in_range(caught, TRIALS * 98 / 100, TRIALS);
    assert_in_range(pairs / TRIALS, 6, 30);
}

TEST(a_benchmark_that_stays_open_does_not_starve_the_others)
{
    enum { BENCHMARKS = 5, PAIRS = 100 };
    struct gate gate;
    gate_init(&gate, &(struct gate_rules){BENCHMARKS, 1, 0.05, 0.05, 1, 500});
    for (int pair = 0; pair < PAIRS; pair++) {
        size_t next = gate_next(&gate);
        /* The first wavers just past the threshold, and the rest just within.
         */
        double waver = gate.benchmarks[next].pairs % 2 ? -0.2 : 0.2;
        gate_observe(&gate, next, &(double){waver + (next ? 0.04 : 0.06)});
    }
    for (size_t i = 0; i < BENCHMARKS; i++)
        assert_in_range(gate.benchmarks[i].pairs, 6, PAIRS / 2);
    gate_release(&gate);
}

RUN_TESTS(T(a_benchmark_that_stays_open_does_not_starve_the_others),
          T(going_on_in_turns_keeps_the_guarantee_and_decides_soon),
          T(the_test_vector_matches),
          T(false_alarms_at_the_threshold_stay_under_five_percent),
          T(a_regression_is_caught_and_an_unchanged_suite_passes),
          T(the_interval_holds_though_the_run_stops_on_its_data),
          T(wealth_stays_finite_over_many_pairs))
