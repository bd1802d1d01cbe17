#include "harness/stats/race.h"

#include <math.h>

/* The first finds gaps that are many times the noise, the second small ones. */
static const double sharpness[] = {0.002, 0.25};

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
static double evidence_at(double lean, double n)
{
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(sharpness); i++) {
        double c = sharpness[i];
        sum += sqrt(c / (n + c)) * pow((n + c) / (n + c - lean), n / 2);
    }
    size_t terms = COUNT_OF(sharpness);
    return sum / (double)terms;
}

double race_evidence(const double *logs, size_t count, double centre)
{
    double n = (double)count;
    double squares = squares_about(logs, count, centre);
    if (squares == 0)
        return evidence_at(0, n);
    double sum = n * (mean_of(logs, count) - centre);
    return evidence_at(sum * sum / squares, n);
}

/* Evidence rises with the lean, so bisection finds where it is enough. */
static double lean_needed(double n, double enough)
{
    enum { HALVINGS = 40 };
    double too_little = 0, sufficient = n;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (too_little + sufficient) / 2;
        if (evidence_at(middle, n) >= enough)
            sufficient = middle;
        else
            too_little = middle;
    }
    return sufficient;
}

struct ratio race_interval(const double *logs, size_t count, double enough)
{
    if (count == 0)
        return (struct ratio){NAN, NAN, NAN, 0};
    double n = (double)count;
    double mean = mean_of(logs, count);
    double lean = lean_needed(n, enough);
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
