#include "tests/unit/unit.h"

#include "harness/stats/trend.h"

enum { READINGS = 200 };
#define LEVEL 100e6

typedef double series(double seconds, double knob);

/* Over 60 seconds, with noise of 0.05%. */
static struct trend trend_for(series *bytes_at, double knob, size_t count)
{
    static struct random random = {1};
    double seconds[READINGS], bytes[READINGS];
    for (size_t i = 0; i < count; i++) {
        seconds[i] = 60.0 * (double)i / (double)count;
        bytes[i] =
            bytes_at(seconds[i], knob) + 0.0005 * LEVEL * gaussian(&random);
    }
    return trend_of(seconds, bytes, count,
                    (struct trend_floor){1e5, 0.02, 0.02}, 0.999);
}

static double leak(double seconds, double bytes_per_second)
{
    return LEVEL + bytes_per_second * seconds;
}

static double step(double seconds, double at_seconds)
{
    return seconds < at_seconds ? LEVEL : 2 * LEVEL;
}

static double warmup(double seconds, double time_constant)
{
    return LEVEL * (1 - exp(-seconds / time_constant));
}

static double sawtooth(double seconds, double period)
{
    return LEVEL * (1 + fmod(seconds, period) / period);
}

static double leak_under_sawtooth(double seconds, double period)
{
    return sawtooth(seconds, period) + 3e6 * seconds;
}

static double staircase(double seconds, double period)
{
    return LEVEL + 8e6 * floor(seconds / period);
}

TEST(a_leak_is_growth_at_its_own_rate)
{
    struct trend trend = trend_for(leak, 1e5, READINGS);
    assert_int_equal(trend.kind, TREND_GROWING);
    assert_near(trend.bytes_per_second.value, 1e5,
                trend.bytes_per_second.error);
    assert_int_equal(trend_for(leak_under_sawtooth, 1.7, READINGS).kind,
                     TREND_GROWING);
    assert_int_equal(trend_for(staircase, 4, READINGS).kind, TREND_GROWING);
}

TEST(a_leak_too_slow_to_be_sure_of_is_not_called_flat)
{
    assert_int_equal(trend_for(leak, 2e4, READINGS).kind, TREND_CREEPING);
    assert_int_equal(trend_for(leak, 0, READINGS).kind, TREND_FLAT);
    assert_int_equal(trend_for(leak, -1e5, READINGS).kind, TREND_FLAT);
}

TEST(one_step_is_never_growth)
{
    for (int at = 1; at < 59; at++)
        assert_int_equal(trend_for(step, at, READINGS).kind,
                         at < 40 ? TREND_FLAT : TREND_UNSETTLED);
}

TEST(warmup_is_never_growth)
{
    for (int time_constant = 1; time_constant <= 20; time_constant++)
        assert_int_not_equal(trend_for(warmup, time_constant, READINGS).kind,
                             TREND_GROWING);
    assert_int_equal(trend_for(warmup, 5, READINGS).kind, TREND_FLAT);
}

TEST(a_sawtooth_is_never_growth)
{
    for (int tenths = 7; tenths < 400; tenths++)
        if (trend_for(sawtooth, tenths / 10.0, READINGS).kind == TREND_GROWING)
            fail_msg("a period of %d tenths is called growth", tenths);
    assert_int_equal(trend_for(sawtooth, 7.3, READINGS).kind, TREND_FLAT);
}

TEST(too_little_data_gives_no_answer)
{
    for (size_t count = 0; count < 11; count++)
        assert_int_equal(trend_for(leak, 1e7, count).kind, TREND_TOO_SHORT);
}

RUN_TESTS(T(a_leak_is_growth_at_its_own_rate),
          T(a_leak_too_slow_to_be_sure_of_is_not_called_flat),
          T(one_step_is_never_growth), T(warmup_is_never_growth),
          T(a_sawtooth_is_never_growth), T(too_little_data_gives_no_answer))
