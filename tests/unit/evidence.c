/* The interval that a race rests on. */
#include "tests/unit/unit.h"

#include "harness/stats/race.h"

/* Ten rounds at 85% may miss 0.15 / 15 = 1% of the time. Tables give t = 3.250
 * for that at 9 degrees of freedom, and 2.898 at 17. */
TEST(the_interval_is_students_at_a_rate_that_falls_with_the_rounds)
{
    double logs[] = {.2, .4, .2, .4, .2, .4, .2, .4, .2, .4};
    struct gap gap = race_gap(logs, 10, (struct spread){0});
    struct ratio ratio = race_interval(gap, 0.85);
    assert_near(log(ratio.value), 0.3, 1e-9);
    assert_near(log(ratio.high), 0.3 + 3.250 * sqrt(0.1 / 9 / 10), 1e-4);
    gap.bias = -0.01;
    assert_near(log(race_interval(gap, 0.85).low / ratio.low), -0.01, 1e-9);
    ratio = race_interval(race_gap(logs, 10, (struct spread){0.24, 8}), 0.85);
    assert_near(log(ratio.low), 0.3 - 2.898 * sqrt(0.34 / 17 / 10), 1e-4);
}

TEST(one_round_bounds_nothing_whatever_it_borrows)
{
    struct gap gap = race_gap((double[]){1}, 1, (struct spread){0.1, 8});
    assert_true(isnan(race_interval(gap, 0.95).low));
}

/* Satterthwaite: (1 + 4)^2 / (1 / 2 + 16 / 4) = 50 / 9. */
TEST(a_mean_of_gaps_adds_their_variances)
{
    struct gap mean = race_mean_gap(
        (struct gap[]){{0.1, 1, 2, 0.02, 3}, {0.3, 4, 4, -0.01, 5}}, 2);
    assert_near(mean.mean, 0.2, 1e-9);
    assert_near(mean.variance, 1.25, 1e-9);
    assert_near(mean.degrees, 50.0 / 9, 1e-9);
    assert_near(mean.bias, 0.005, 1e-9);
}

TEST(an_interval_holds_at_every_look)
{
    enum { TRIALS = 2000, LOOKS = 100 };
    struct random random = {2};
    int ever_missed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double logs[LOOKS];
        bool missed = false;
        for (size_t count = 1; count <= LOOKS; count++) {
            logs[count - 1] = log(1.2) + 0.1 * gaussian(&random);
            struct ratio ratio =
                race_interval(race_gap(logs, count, (struct spread){0}), 0.95);
            missed |= count >= 3 && (ratio.low > 1.2 || ratio.high < 1.2);
        }
        ever_missed += missed;
    }
    print_message("# %d of %d ever missed\n", ever_missed, TRIALS);
    assert_in_range(ever_missed, 1, TRIALS / 20);
}

RUN_TESTS(T(the_interval_is_students_at_a_rate_that_falls_with_the_rounds),
          T(one_round_bounds_nothing_whatever_it_borrows),
          T(a_mean_of_gaps_adds_their_variances),
          T(an_interval_holds_at_every_look))
