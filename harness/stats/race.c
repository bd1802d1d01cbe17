#include "harness/stats/race.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"

/* Each test is the mean of two. The lower its sharpness, the larger the gap,
 * beside the noise, that one is quickest to find. */
enum { TERMS = 2 };
static const double for_rounds[TERMS] = {0.002, 0.25};
static const double for_close_pairs[TERMS] = {0.25, 2};

static double squares_about(const double *logs, size_t count, double centre)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (logs[i] - centre) * (logs[i] - centre);
    return squares;
}

static double mean_of(const double *logs, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += logs[i];
    return sum / (double)count;
}

/* `lean` is the squared sum over the sum of squares: 0 for values that cancel,
 * and `n` for values that are all the same. */
static double evidence_at(const double *sharpness, double lean, double n)
{
    double sum = 0;
    for (size_t i = 0; i < TERMS; i++) {
        double c = sharpness[i];
        sum += sqrt(c / (n + c)) * pow((n + c) / (n + c - lean), n / 2);
    }
    return sum / TERMS;
}

double race_evidence(const double *logs, size_t count, double centre)
{
    double n = (double)count;
    double squares = squares_about(logs, count, centre);
    if (squares == 0)
        return evidence_at(for_rounds, 0, n);
    double sum = n * (mean_of(logs, count) - centre);
    return evidence_at(for_rounds, sum * sum / squares, n);
}

/* Evidence rises with the lean, so bisection finds where it is enough. */
static double lean_needed(const double *sharpness, double n, double enough)
{
    enum { HALVINGS = 40 };
    double too_little = 0, sufficient = n;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (too_little + sufficient) / 2;
        if (evidence_at(sharpness, middle, n) >= enough)
            sufficient = middle;
        else
            too_little = middle;
    }
    return sufficient;
}

static struct ratio interval_by(const double *sharpness, const double *logs,
                                size_t count, double enough)
{
    if (count == 0)
        return (struct ratio){NAN, NAN, NAN, 0};
    double n = (double)count;
    double mean = mean_of(logs, count);
    double lean = lean_needed(sharpness, n, enough);
    double error = INFINITY;
    if (lean < n)
        error =
            sqrt(lean * squares_about(logs, count, mean) / (n * (n - lean)));
    return (struct ratio){exp(mean), exp(mean - error), exp(mean + error),
                          count};
}

double race_odds_of_gap(const double *logs, size_t count, double gap)
{
    double without = squares_about(logs, count, 0);
    double with = squares_about(logs, count, gap);
    return pow(without / with, (double)count / 2);
}

struct ratio race_interval(const double *logs, size_t count, double enough)
{
    return interval_by(for_rounds, logs, count, enough);
}

void race_limit_outliers(double *logs, size_t count)
{
    /* Three deviations, by the median distance; and never very close, since a
     * few values may agree by chance. */
    static const double distances_allowed = 4.5, least_limit = 0.05;
    double median = summary_of(logs, count, 0.95).median;
    double *distances = memory_new(count, sizeof *distances);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(logs[i] - median);
    double limit =
        fmax(distances_allowed * summary_of(distances, count, 0.95).median,
             least_limit);
    free(distances);
    for (size_t i = 0; i < count; i++)
        logs[i] = fmin(fmax(logs[i], median - limit), median + limit);
}

struct ratio race_close_interval(const double *logs, size_t count,
                                 double enough)
{
    return interval_by(for_close_pairs, logs, count, enough);
}
