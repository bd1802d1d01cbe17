/* Recorded noise: the means of 2,360 consecutive forks of one program. */
#ifndef GCBENCH_TESTS_UNIT_NOISE_H
#define GCBENCH_TESTS_UNIT_NOISE_H

#include <stdio.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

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
    for (char line[128], *at; fgets(line, sizeof line, file);) {
        unsigned long fork = strtoul(line, &at, 10);
        if (at == line || fork >= NOISE_FORKS)
            continue;
        (void)strtoul(at + 1, &at, 10);
        noise.wall_ns[fork] += strtod(at + 1, &at) / NOISE_ITERATIONS;
        noise.cpu_ns[fork] += strtod(at + 1, &at) / NOISE_ITERATIONS;
    }
    fclose(file);
    return &noise;
}

#endif
