/* The test that a race rests on. */
#include "tests/unit/unit.h"

#include "harness/stats/race.h"

TEST(the_test_vectors_match)
{
    double close[] = {log(1.10), log(1.12), log(1.04),
                      log(1.09), log(1.50), log(1.08)};
    double far[] = {log(8.1), log(8.9), log(7.7), log(8.4)};
    assert_near(race_evidence(close, COUNT_OF(close), 0), 1.065056, 1e-6);
    assert_near(race_evidence(far, COUNT_OF(far), 0), 8869.98, 0.01);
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

RUN_TESTS(T(the_test_vectors_match),
          T(an_interval_ends_where_the_evidence_is_just_enough),
          T(an_interval_holds_at_every_look))
