/* cmocka, and what the unit tests share. */
#ifndef GCBENCH_TESTS_UNIT_UNIT_H
#define GCBENCH_TESTS_UNIT_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "harness/base/text.h"
#include "harness/model/result.h"
#include "tests/unit/noise.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define RUN_TESTS(...)                                                         \
    int main(void)                                                             \
    {                                                                          \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                       \
        return cmocka_run_group_tests(tests, NULL, NULL);                      \
    }
#define T cmocka_unit_test

/* Unlike cmocka's own, this one is in double precision and fails on NaN. */
#define assert_near(value, expected, tolerance)                                \
    do {                                                                       \
        double found = (value);                                                \
        if (!(fabs(found - (expected)) <= (tolerance)))                        \
            fail_msg("%s is %.9g, not %.9g", #value, found,                    \
                     (double)(expected));                                      \
    } while (0)

static inline struct bench_case *
add_case(struct result *result, const char *workload, const char *label)
{
    struct bench_case *bench =
        APPEND_SHAPED(case_shape, result->cases, result->case_count);
    bench->workload = text_copy(workload);
    bench->revision = bench->threads = 1;
    bench->label = text_copy(label);
    bench->allocator.label = text_copy(label);
    bench->allocator.name = text_copy(label);
    return bench;
}

/* A fork of the next round, with one measured iteration. */
static inline struct fork *add_fork(struct bench_case *bench, double wall_ns)
{
    struct fork *fork =
        APPEND_SHAPED(fork_shape, bench->forks, bench->fork_count);
    fork->round = (int64_t)bench->fork_count - 1;
    struct iteration *iteration =
        APPEND_SHAPED(iteration_shape, fork->iterations, fork->iteration_count);
    iteration->wall_ns = (int64_t)wall_ns;
    iteration->ops = 1000;
    return fork;
}

#endif
