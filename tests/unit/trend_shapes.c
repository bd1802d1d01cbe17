/* The trend test on seeded series of the shapes that real programs make. */
#include "tests/unit/unit.h"

#include <stdio.h>

#include "harness/stats/trend.h"

enum { READINGS = 200, TRIALS = 400 };
#define RUN_SECONDS 60.0
#define LEVEL 100e6

/* `knob` is drawn from 0 to 1 for each series. */
typedef double shape(double seconds, double knob, struct random *random);

static double between(double low, double high, double knob)
{
    return low * pow(high / low, knob);
}

#define SHAPE(name, bytes)                                                     \
    static double name(double seconds, double knob, struct random *random)     \
    {                                                                          \
        (void)seconds;                                                         \
        (void)knob;                                                            \
        (void)random;                                                          \
        return (bytes);                                                        \
    }

SHAPE(flat, 0)
SHAPE(spikes, uniform(random) < 0.3 * knob ? 80e6 * uniform(random) : 0)
SHAPE(sawtooth, 50e6 * fmod(seconds / between(0.5, 40, knob), 1))
SHAPE(one_step, seconds > RUN_SECONDS * knob ? 30e6 : 0)
SHAPE(two_steps, one_step(seconds, knob, random) +
                     one_step(seconds, fmod(7919 * knob, 1), random))
SHAPE(early_peak, seconds > 1 && seconds < 1 + 18 * knob ? 300e6 : 0)
SHAPE(warm_up, -50e6 * exp(-seconds / between(0.5, 18, knob)))
SHAPE(filled_cache, 1e6 * fmin(seconds, between(5, 48, knob)))
SHAPE(doubling, 1e6 * exp2(ceil(log2(seconds + 0.1) + knob) - knob))
SHAPE(filled_table, doubling(fmin(seconds, 18), knob, random))
SHAPE(slow_wave, 5e6 * sin(seconds / between(0.5, 5, knob)))

SHAPE(line, between(3e4, 3e6, knob) * seconds)
SHAPE(line_with_spikes, 1e5 * seconds + spikes(seconds, knob, random))
SHAPE(line_after_peak, 1e5 * seconds + early_peak(seconds, knob, random))
SHAPE(line_under_sawtooth,
      1e6 * seconds + 50e6 * fmod(seconds / between(0.5, 9, knob), 1))
SHAPE(line_beside_large_heap, 40 * LEVEL + between(3e4, 1e5, knob) * seconds)
SHAPE(line_after_warm_up, 5e5 * seconds + warm_up(seconds, knob / 2, random))
SHAPE(line_with_jumps, 3e5 * seconds + two_steps(seconds, knob, random))
SHAPE(staircase, 4e6 * floor(seconds / between(1, 18, knob)))
SHAPE(growing_by_half,
      1e6 * pow(1.5, ceil(log(seconds + 0.1) / log(1.5) + knob) - knob))
SHAPE(slowing_program, between(1e6, 1e7, knob) * sqrt(seconds))

/* The noise is of 1 to 100 kB, and each reading keeps up to 90% of the last
 * one's. */
static int count_growing(const char *name, shape *bytes_at)
{
    static struct random random = {21};
    int growing = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double seconds[READINGS], bytes[READINGS], knob = uniform(&random),
                                                   noise = 0;
        double deviation = between(1e3, 1e5, uniform(&random)),
               memory = 0.9 * uniform(&random);
        for (size_t i = 0; i < READINGS; i++) {
            seconds[i] =
                RUN_SECONDS * ((double)i + 0.1 * uniform(&random)) / READINGS;
            noise = memory * noise +
                    sqrt(1 - memory * memory) * deviation * gaussian(&random);
            bytes[i] = LEVEL + bytes_at(seconds[i], knob, &random) + noise;
        }
        struct trend trend =
            trend_of(seconds, bytes, READINGS, TREND_LIVE_FLOOR, 0.999);
        growing += trend.kind == TREND_GROWING;
        if (trend.kind == TREND_FLAT)
            assert_true(trend.bytes_per_second.value <=
                        trend.bytes_per_second.error);
    }
    printf("# %s: %d of %d grow\n", name, growing, TRIALS);
    return growing;
}

#define GROWING(shape) count_growing(#shape, shape)

TEST(at_least_95_percent_of_each_kind_of_leak_are_found)
{
    const int found[] = {GROWING(line),
                         GROWING(line_with_spikes),
                         GROWING(line_after_peak),
                         GROWING(line_under_sawtooth),
                         GROWING(line_beside_large_heap),
                         GROWING(line_after_warm_up),
                         GROWING(line_with_jumps),
                         GROWING(staircase),
                         GROWING(doubling),
                         GROWING(growing_by_half),
                         GROWING(slowing_program)};
    for (size_t i = 0; i < COUNT_OF(found); i++)
        assert_in_range(found[i], TRIALS * 95 / 100, TRIALS);
}

TEST(at_most_1_percent_of_steady_series_are_called_growth)
{
    const int found[] = {GROWING(flat),         GROWING(spikes),
                         GROWING(sawtooth),     GROWING(one_step),
                         GROWING(two_steps),    GROWING(early_peak),
                         GROWING(warm_up),      GROWING(filled_cache),
                         GROWING(filled_table), GROWING(slow_wave)};
    int all = 0;
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        assert_in_range(found[i], 0, TRIALS / 50);
        all += found[i];
    }
    assert_in_range(all, 0, COUNT_OF(found) * TRIALS / 100);
}

RUN_TESTS(T(at_least_95_percent_of_each_kind_of_leak_are_found),
          T(at_most_1_percent_of_steady_series_are_called_growth))
