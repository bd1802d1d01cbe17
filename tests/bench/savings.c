/* What the gate saves against a fixed run of equal power: the smallest number
 * of pairs for each benchmark at which t-tests, at the same alpha and beta,
 * pass an unchanged suite and catch one +10%, each 99% of the time. */
#include "tests/unit/gate_simulation.h"

enum { TRIALS = 2000 };

struct sums {
    double plain, squares;
};

static void add_pair(struct sums *sums, double noise_log, double true_ratio,
                     double clamp)
{
    double x = fmin(fmax(noise_log + log(true_ratio / 1.05), -clamp), clamp);
    sums->plain += x;
    sums->squares += x * x;
}

static double t_statistic(struct sums sums, int pairs)
{
    double variance =
        (sums.squares - sums.plain * sums.plain / pairs) / (pairs - 1);
    return sums.plain / pairs / sqrt(variance / pairs);
}

static bool has_power(struct machine_noise *noise, int pairs, double clamp)
{
    double pass_t = summary_t(1 - 2 * 0.05, pairs - 1),
           alarm_t = summary_t(1 - 2 * 0.05 / SUITE_BENCHMARKS, pairs - 1);
    int passed = 0, caught = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        noise->forks_run = random_below(&noise->random, NOISE_FORKS);
        /* In rounds, so that every benchmark sees the same stretch of noise. */
        struct sums sums[SUITE_BENCHMARKS] = {{0}}, slower = {0};
        for (int i = 0; i < pairs * SUITE_BENCHMARKS; i++) {
            double x = next_pair_log(noise, 1);
            add_pair(&sums[i % SUITE_BENCHMARKS], x, 1, clamp);
            if (i % SUITE_BENCHMARKS == 0)
                add_pair(&slower, x, 1.1, clamp);
        }
        bool all = true;
        for (int i = 0; i < SUITE_BENCHMARKS; i++)
            all &= t_statistic(sums[i], pairs) < -pass_t;
        passed += all;
        caught += t_statistic(slower, pairs) > alarm_t;
    }
    return passed >= 0.99 * TRIALS && caught >= 0.99 * TRIALS;
}

static int fixed_pairs(struct machine_noise *noise, double clamp)
{
    int too_few = 2, enough = 4;
    while (!has_power(noise, enough, clamp)) {
        too_few = enough;
        enough *= 2;
    }
    while (enough - too_few > 1) {
        int middle = (too_few + enough) / 2;
        *(has_power(noise, middle, clamp) ? &enough : &too_few) = middle;
    }
    return enough;
}

/* Prints the share of pairs saved and, in brackets, how often it was right. */
static double saving(struct machine_noise *noise, int fixed, double odd_ratio,
                     bool fail_fast)
{
    double pairs = 0, right = 0;
    for (int i = 0; i < TRIALS; i++)
        right += simulate_gate(noise, 1, odd_ratio, fail_fast, &pairs) ==
                 (odd_ratio > 1 ? VERDICT_REGRESSION : VERDICT_PASS);
    double percent = 100 * (1 - pairs / TRIALS / SUITE_BENCHMARKS / fixed);
    printf("  %4.0f%% (%5.1f%%)", percent, 100 * right / TRIALS);
    return percent;
}

int main(void)
{
    struct machine_noise rows[] = {{NOISE_NORMAL, 0.01, {1}},
                                   {NOISE_NORMAL, 0.03, {2}},
                                   {NOISE_NORMAL, 0.1, {3}},
                                   {NOISE_RECORDED, 0, {4}, noise_load()}};
    puts("gate savings (right verdicts)\nnoise     fixed       no change       "
         " one +10%       fail-fast");
    bool met = false;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        /* Heavy tails would handicap a plain t-test, and flatter the gate. */
        int plain = fixed_pairs(&rows[i], INFINITY),
            robust = fixed_pairs(&rows[i], 0.1);
        int fixed = LESSER(plain, robust);
        printf("%-9s %5d",
               rows[i].recorded
                   ? "recorded"
                   : brief_format("%.0f%%", 100 * rows[i].deviation).text,
               fixed);
        double unchanged = saving(&rows[i], fixed, 1, false);
        saving(&rows[i], fixed, 1.1, false);
        met = saving(&rows[i], fixed, 1.1, true) >= 90 && unchanged >= 75;
        putchar('\n');
    }
    printf("recorded noise, >= 75%% and >= 90%%: %s\n", met ? "met" : "MISSED");
    return !met;
}
