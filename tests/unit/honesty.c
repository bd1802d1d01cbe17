/* Replays noise through the product's own statistics, a program against
 * itself, and counts how often they claim a difference. */
#include "tests/unit/unit.h"

#include "harness/analysis/analysis.h"

enum { TRIALS = 10000, LEAST_ROUNDS = 10, MOST_ROUNDS = 100 };
#define CONFIDENCE 0.95

static bool claims_a_difference(const double *forks_ns, struct random *random,
                                double precision, int *rounds)
{
    struct result result;
    result_init(&result, "run");
    result.confidence = CONFIDENCE;
    add_case(&result, "classic", "a");
    add_case(&result, "classic", "b");
    size_t next = random_below(random, NOISE_FORKS - 2 * MOST_ROUNDS);
    for (int round = 1; round <= MOST_ROUNDS; round++) {
        unsigned first = random_below(random, 2);
        add_fork(&result.cases[first], forks_ns[next++]);
        add_fork(&result.cases[!first], forks_ns[next++]);
        ++*rounds;
        if (round >= LEAST_ROUNDS && precision == 0)
            break;
        if (round >= LEAST_ROUNDS && analysis_is_precise(&result, precision)) {
            result.stopping = shape_new(&stopping_shape);
            result.stopping->rounds = round;
            break;
        }
    }
    struct analysis analysis;
    analysis_init(&analysis, &result);
    bool claimed = analysis.benchmarks[0].tied_count == 1;
    analysis_release(&analysis);
    result_release(&result);
    return claimed;
}

static void check_false_differences(double precision)
{
    const struct noise *noise = noise_load();
    struct random random = {1};
    int claims = 0, rounds = 0;
    for (int i = 0; i < TRIALS; i++)
        claims +=
            claims_a_difference(noise->wall_ns, &random, precision, &rounds);
    print_message("# precision %g: %.2f%% false differences, %.1f rounds\n",
                  precision, 100.0 * claims / TRIALS, (double)rounds / TRIALS);
    assert_in_range(claims, TRIALS / 100, TRIALS / 20);
}

TEST(ten_rounds_seldom_find_a_false_difference)
{
    check_false_differences(0);
}

TEST(nor_does_stopping_at_a_precision)
{
    check_false_differences(0.15);
}

/* The hardest case: the precision is reached after few rounds, by luck. */
TEST(an_interval_stopped_early_still_covers_the_true_mean)
{
    struct random random = {2};
    int covered = 0;
    for (int i = 0; i < TRIALS; i++) {
        double values[MOST_ROUNDS];
        size_t count = 0;
        do
            values[count++] = 1 + 0.1 * gaussian(&random);
        while (count < MOST_ROUNDS &&
               (count < LEAST_ROUNDS ||
                !summary_is_precise(values, count, CONFIDENCE, 0.04)));
        struct summary summary = summary_of(
            values, count, summary_stopped_confidence(CONFIDENCE, count));
        covered += fabs(summary.mean - 1) <= summary.error;
    }
    print_message("# covered %.2f%%\n", 100.0 * covered / TRIALS);
    /* Two standard errors of this simulation below the nominal 95%. */
    assert_in_range(covered, 9456, TRIALS);
}

RUN_TESTS(T(ten_rounds_seldom_find_a_false_difference),
          T(nor_does_stopping_at_a_precision),
          T(an_interval_stopped_early_still_covers_the_true_mean))
