#include "harness/stats/sequential.h"

#include <math.h>

/* Capping wealth only makes the test more cautious, and keeps it finite. */
#define MOST_WEALTH 1e300

/* Bold bets on a fine scale decide quiet machines fast; cautious ones on a
 * coarse scale survive noisy ones. */
static const struct {
    double stake, scale;
} bets[SEQUENTIAL_BETS] = {{.98, .01}, {.9, .04}, {.5, .04},
                           {.25, .04}, {.8, .10}, {.6, .25}};

void sequential_init(struct sequential *test)
{
    *test = (struct sequential){.mean_up = 1, .mean_down = 1};
    for (int i = 0; i < SEQUENTIAL_BETS; i++)
        test->up[i] = test->down[i] = 1;
}

void sequential_add(struct sequential *test, double x)
{
    double up_sum = 0, down_sum = 0;
    for (int i = 0; i < SEQUENTIAL_BETS; i++) {
        double capped = LESSER(GREATER(x / bets[i].scale, -1), 1);
        double gain = bets[i].stake * capped;
        test->up[i] = LESSER(test->up[i] * (1 + gain), MOST_WEALTH);
        test->down[i] = LESSER(test->down[i] * (1 - gain), MOST_WEALTH);
        up_sum += test->up[i];
        down_sum += test->down[i];
    }
    test->mean_up = up_sum / (double)SEQUENTIAL_BETS;
    test->mean_down = down_sum / (double)SEQUENTIAL_BETS;
    test->sum += x;
}

void sequential_rebalance(struct sequential *test)
{
    for (int i = 0; i < SEQUENTIAL_BETS; i++) {
        test->up[i] = test->mean_up;
        test->down[i] = test->mean_down;
    }
}

enum verdict sequential_verdict(const struct sequential *test, double alpha,
                                double beta)
{
    if (test->mean_up * alpha >= 1)
        return VERDICT_REGRESSION;
    /* The sum guards against a few very slow forks, which the bets clamp. */
    return test->mean_down * beta >= 1 && test->sum < 0 ? VERDICT_PASS
                                                        : VERDICT_INCONCLUSIVE;
}

/* Whether `sign * logs` are shown to lie above `level`. */
static bool lies_above(struct sequence sequence, double sign, double level,
                       double alpha)
{
    struct sequential test;
    sequential_init(&test);
    for (size_t i = 0; i < sequence.count; i++) {
        if (i == sequence.rebalanced_at)
            sequential_rebalance(&test);
        sequential_add(&test, sign * sequence.logs[i] - level);
    }
    return test.mean_up * alpha >= 1;
}

/* Wealth falls as the level rises, so bisection finds the boundary. */
static double lower_bound(struct sequence sequence, double sign, double alpha)
{
    enum { WIDEST_LOG = 64, HALVINGS = 40 };
    double shown = -WIDEST_LOG, not_shown = WIDEST_LOG;
    if (!lies_above(sequence, sign, shown, alpha))
        return -INFINITY;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (shown + not_shown) / 2;
        if (lies_above(sequence, sign, middle, alpha))
            shown = middle;
        else
            not_shown = middle;
    }
    return shown;
}

struct ratio sequential_interval(struct sequence sequence, double alpha)
{
    if (sequence.count == 0)
        return (struct ratio){NAN, NAN, NAN, 0};
    double low = lower_bound(sequence, 1, alpha);
    double high = -lower_bound(sequence, -1, alpha);

    /* The later pairs are the steadier, once there are enough of them. */
    size_t later = sequence.count - sequence.rebalanced_at;
    size_t used = later >= 3 ? later : sequence.count;
    double mean =
        summary_of(sequence.logs + sequence.count - used, used, 1 - alpha).mean;

    /* The bets clamp an outlier, which can pull the mean beyond their bounds.
     */
    double middle = fmin(fmax(mean, low), high);
    return (struct ratio){exp(middle), exp(low), exp(high), sequence.count};
}
