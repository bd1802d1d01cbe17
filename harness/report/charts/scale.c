#include "harness/report/charts/scale.h"

#include <math.h>
#include <string.h>

/* What an axis must show. */
struct extent {
    double least, most;     /* Of values. */
    double lowest, highest; /* Of their intervals, which may be cut. */
};

#define EXTENT_EMPTY ((struct extent){NAN, NAN, NAN, NAN})

/* Shares of an axis's length. */
#define MARGIN 0.04
#define GAP_PER_CHARACTER 0.027

/* The least ratio of its ends for which a logarithmic axis is worth it. */
#define LOGARITHMIC_RATIO 12

/* How far beyond the values an interval may stretch an axis, as a factor. */
#define INTERVAL_ROOM 1.5

/* Each name stands for `step` times the one before. */
static const struct ladder {
    double first, step;
    const char *names[5];
} ladders[] = {
    [UNIT_NS] = {1, 1000, {" ns", " us", " ms", " s"}},
    [UNIT_BYTES] = {1, 1024, {" B", " KiB", " MiB", " GiB"}},
    [UNIT_COUNT] = {1, 1000, {"", "k", "M", "G"}},
    [UNIT_RATIO] = {1, 1, {"x"}},
    [UNIT_SHARE] = {0.01, 1, {"%"}},
    [UNIT_PER_SECOND] = {1, 1000, {"/s", " k/s", " M/s", " G/s"}},
    [UNIT_BYTES_PER_SECOND] = {1, 1024, {" B/s", " KiB/s", " MiB/s", " GiB/s"}},
};

struct rung {
    double factor;
    const char *name;
};

static struct rung rung_for(enum metric_unit unit, double value)
{
    const struct ladder *ladder = &ladders[unit];
    struct rung rung = {ladder->first, ladder->names[0]};
    for (size_t i = 1; ladder->names[i] && value >= rung.factor * ladder->step;
         i++)
        rung = (struct rung){rung.factor * ladder->step, ladder->names[i]};
    return rung;
}

static void extent_add(struct extent *extent, double value, double low,
                       double high)
{
    if (!isfinite(value))
        return;
    extent->least = fmin(extent->least, value);
    extent->most = fmax(extent->most, value);
    if (isnan(low) || !isfinite(high))
        return;
    extent->lowest = fmin(extent->lowest, low);
    extent->highest = fmax(extent->highest, high);
}

double scale_share(const struct scale *scale, double value)
{
    double place = scale->logarithmic ? log(fmax(value, 0)) : value;
    return (place - scale->low) / (scale->high - scale->low);
}

/* Passes over a tick that is off the axis, or too near the one before. */
static void offer_tick(struct scale *scale, struct tick tick)
{
    double share = scale_share(scale, tick.value);
    if (!(share >= 0 && share <= 1) || scale->tick_count == SCALE_MAX_TICKS)
        return;
    if (scale->tick_count > 0) {
        const struct tick *last = &scale->ticks[scale->tick_count - 1];
        size_t characters =
            (strlen(last->label.text) + strlen(tick.label.text) + 3) / 2;
        if (share - scale_share(scale, last->value) <
            GAP_PER_CHARACTER * (double)GREATER(characters, 4))
            return;
    }
    scale->ticks[scale->tick_count++] = tick;
}

static void offer_value(struct scale *scale, double value, struct rung rung)
{
    offer_tick(scale, (struct tick){
                          value, value == 0 ? brief_format("0")
                                            : brief_format("%.4g%s",
                                                           value / rung.factor,
                                                           rung.name)});
}

static void add_linear_ticks(struct scale *scale, enum metric_unit unit)
{
    static const double multiples[] = {1, 2, 2.5, 5, 10};
    struct rung rung = rung_for(unit, scale->high / 2);
    double least_step = (scale->high - scale->low) / 4.6 / rung.factor,
           decade = pow(10, floor(log10(least_step)));
    size_t i = 0;
    while (i + 1 < COUNT_OF(multiples) && multiples[i] * decade < least_step)
        i++;
    double step = multiples[i] * decade * rung.factor;
    for (int n = 0; n < SCALE_MAX_TICKS; n++)
        offer_value(scale, (ceil(scale->low / step) + n) * step, rung);
}

static void add_logarithmic_ticks(struct scale *scale, enum metric_unit unit)
{
    double base = unit == UNIT_BYTES ? 2 : 10,
           powers = (scale->high - scale->low) / log(base),
           stride = ceil(powers / 4.6),
           first = floor(scale->low / log(base) / stride) * stride;
    for (int n = 0; n < SCALE_MAX_TICKS; n++) {
        double value = pow(base, first + n * stride);
        offer_value(scale, value, rung_for(unit, value));
        if (base == 10 && powers < 2.5)
            offer_value(scale, 3 * value, rung_for(unit, 3 * value));
    }
}

static struct scale choose_ends(const struct axis *axis, struct extent extent)
{
    bool logarithmic = axis->logarithmic && extent.least > 0 &&
                       extent.most >= LOGARITHMIC_RATIO * extent.least;
    double low = extent.least, high = extent.most;
    if (!isnan(extent.lowest)) {
        low = fmin(low, fmax(extent.lowest, low / INTERVAL_ROOM));
        high = fmax(high, fmin(extent.highest, high * INTERVAL_ROOM));
    }
    if (logarithmic) {
        low = log(low);
        high = log(high);
    } else if (!axis->floating) {
        return (struct scale){.high = high > 0 ? high * (1 + MARGIN) : 1};
    }
    double margin = MARGIN * fmax(high - low, fmax(fabs(high) / 20, 0.05));
    return (struct scale){logarithmic, low - margin, high + margin};
}

static struct scale scale_of(const struct axis *axis, struct extent extent)
{
    extent_add(&extent, axis->reach > 0 ? axis->reach : NAN, NAN, NAN);
    extent_add(&extent, axis->rule > 0 ? axis->rule : NAN, NAN, NAN);
    for (size_t i = 0; i < axis->tick_count; i++)
        extent_add(&extent, axis->ticks[i].value, NAN, NAN);
    struct scale scale = choose_ends(axis, extent);
    for (size_t i = 0; i < axis->tick_count; i++)
        offer_tick(&scale, axis->ticks[i]);
    if (axis->tick_count == 0)
        (scale.logarithmic ? add_logarithmic_ticks
                           : add_linear_ticks)(&scale, axis->unit);
    return scale;
}

struct scale scale_across(const struct chart *chart)
{
    struct extent extent = EXTENT_EMPTY;
    for (size_t i = 0; i < chart->row_count; i++) {
        const struct chart_row *row = &chart->rows[i];
        extent_add(&extent, row->value, row->low, row->high);
        for (size_t j = 0; j < row->dot_count; j++)
            extent_add(&extent, row->dots[j], NAN, NAN);
    }
    for (size_t i = 0; i < chart->series_count; i++)
        for (size_t j = 0; j < chart->series[i].point_count; j++)
            extent_add(&extent, chart->series[i].points[j].x, NAN, NAN);
    return scale_of(&chart->x, extent);
}

struct scale scale_upright(const struct chart *chart)
{
    struct extent extent = EXTENT_EMPTY;
    for (size_t i = 0; i < chart->series_count; i++) {
        for (size_t j = 0; j < chart->series[i].point_count; j++) {
            const struct point *point = &chart->series[i].points[j];
            extent_add(&extent, point->y, point->low, point->high);
        }
    }
    return scale_of(&chart->y, extent);
}
