/* The state of a survey of collectors across heap sizes. */
#ifndef GCBENCH_CURVE_SURVEY_H
#define GCBENCH_CURVE_SURVEY_H

#include "harness/run/rounds.h"

struct survey {
    struct session *session;
    const struct benchmark *benchmark;
    const struct contenders *bases; /* As the user gave them. */
    int64_t max_time_ns, rounds;

    const struct contender *today; /* For a program: it as it is. */

    struct contenders opened;
    int64_t longest_timeout_ns; /* That the search allowed any collector. */
};

/* Whether it is a collector whose heap can be fixed, and is not yet. */
bool survey_can_size(const struct contender *base);

/* Adds a case of `base` in a fixed heap. False if it refuses that size. */
bool survey_add_case(struct survey *survey, const struct contender *base,
                     int64_t heap_bytes, enum stage stage, size_t *index);

/* Adds a case of a contender as it is, and returns its index. */
size_t survey_add_as_given(struct survey *survey,
                           const struct contender *contender, enum stage stage);

/* The first run of a program on `base` as it was given; or NULL. */
const struct bench_case *survey_first_look(const struct survey *survey,
                                           const struct contender *base);

#endif
