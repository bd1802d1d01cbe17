/* The test that a race rests on. */
#include "tests/unit/unit.h"

#include "harness/stats/race.h"

/* By the formula of docs/method.md. One value of 1 has S = V = 1, so E(c) =
 * sqrt(c / (1 + c)) * sqrt((1 + c) / c) = 1. Two have S = V = 2, so E(c) =
 * sqrt((2 + c) / c). Values that cancel have S = 0, so E(c) = sqrt(c / (n +
 * c)). */
TEST(evidence_is_what_the_formula_gives_by_hand)
{
    assert_near(race_evidence((double[]){1}, 1, 0), 1, 1e-9);
    assert_near(race_evidence((double[]){1, 1}, 2, 0), (sqrt(1001) + 3) / 2,
                1e-9);
    assert_near(race_evidence((double[]){4, 2}, 2, 3),
                (1 / sqrt(1001) + 1.0 / 3) / 2, 1e-9);
}

TEST(an_interval_ends_where_the_evidence_is_just_enough)
{
    struct random random = {1};
    double logs[200];
    for (size_t count = 1; count <= COUNT_OF(logs); count++) {
        logs[count - 1] = 0.3 + 0.1 * gaussian(&random);
        struct ratio ratio = race_interval(logs, count, 120);
        if (count < 3) {
            assert_true(ratio.low == 0 && isinf(ratio.high));
            continue;
        }
        assert_near(race_evidence(logs, count, log(ratio.low)), 120, 0.01);
        assert_near(race_evidence(logs, count, log(ratio.high)), 120, 0.01);
    }
}

TEST(an_interval_holds_at_every_look)
{
    enum { TRIALS = 1000, LOOKS = 100 };
    struct random random = {2};
    int ever_missed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double logs[LOOKS];
        bool missed = false;
        for (size_t count = 1; count <= LOOKS; count++) {
            logs[count - 1] = log(1.2) + 0.1 * gaussian(&random);
            struct ratio ratio = race_interval(logs, count, 20);
            missed |= ratio.low > 1.2 || ratio.high < 1.2;
        }
        ever_missed += missed;
    }
    assert_in_range(ever_missed, 1, TRIALS / 20);
}

RUN_TESTS(T(evidence_is_what_the_formula_gives_by_hand),
          T(an_interval_ends_where_the_evidence_is_just_enough),
          T(an_interval_holds_at_every_look))
