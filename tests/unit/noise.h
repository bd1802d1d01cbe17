/* Noise for simulations: drawn, or recorded. */
#ifndef GCBENCH_TESTS_UNIT_NOISE_H
#define GCBENCH_TESTS_UNIT_NOISE_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"

/* Strictly between 0 and 1. */
static inline double uniform(struct random *random)
{
    return ((double)(random_next(random) >> 12) + 0.5) / 0x1p52;
}

static inline double gaussian(struct random *random)
{
    double radius = sqrt(-2 * log(uniform(random)));
    return radius * cos(2 * M_PI * uniform(random));
}

/* The means of consecutive forks of one program, on a contended 2-core VM. */
enum { NOISE_FORKS = 2360, NOISE_ITERATIONS = 3 };

struct noise {
    double wall_ns[NOISE_FORKS], cpu_ns[NOISE_FORKS];
};

/* Tests run from the top of the source tree. */
static inline const struct noise *noise_load(void)
{
    static struct noise noise;
    FILE *file = memory_checked(fopen("tests/data/noise.csv", "r"));
    noise = (struct noise){{0}, {0}};
    size_t rows = 0;
    for (char line[128], *at; fgets(line, sizeof line, file);) {
        (void)strtoul(line, &at, 10); /* The forks' own numbers have a gap. */
        if (at == line)
            continue;
        size_t fork = rows++ / NOISE_ITERATIONS % NOISE_FORKS;
        (void)strtoul(at + 1, &at, 10);
        noise.wall_ns[fork] += strtod(at + 1, &at) / NOISE_ITERATIONS;
        noise.cpu_ns[fork] += strtod(at + 1, &at) / NOISE_ITERATIONS;
    }
    fclose(file);
    if (rows != (size_t)NOISE_FORKS * NOISE_ITERATIONS)
        abort();
    return &noise;
}

/* Copies of one program that took turns on such a VM, four to a round: each
 * one's CPU time over the mean of the other three. */
struct turns_noise {
    double *shares;
    size_t count;
};

static inline const struct turns_noise *turns_noise_load(void)
{
    enum { COPIES = 4 };
    static struct turns_noise noise;
    FILE *file = memory_checked(fopen("tests/data/turns-noise.csv", "r"));
    for (char line[128], *at; fgets(line, sizeof line, file);) {
        double logs[COPIES], sum = 0;
        at = line;
        for (size_t i = 0; i < COPIES; i++)
            sum += logs[i] = log(strtod(at + (i > 0), &at));
        for (size_t i = 0; isfinite(sum) && i < COPIES; i++)
            *APPEND(noise.shares, noise.count) =
                exp(logs[i] - (sum - logs[i]) / (COPIES - 1));
    }
    fclose(file);
    return &noise;
}

#endif
