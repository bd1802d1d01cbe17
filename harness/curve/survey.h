/* The state of a survey of collectors across heap sizes. */
#ifndef GCBENCH_CURVE_SURVEY_H
#define GCBENCH_CURVE_SURVEY_H

#include "harness/run/rounds.h"

struct survey {
    struct session *session;
    const struct benchmark *benchmark;
    const struct contenders *bases; /* As the user gave them. */
    int64_t max_time_ns, rounds;

    struct contenders opened;
    int64_t longest_timeout_ns; /* That the search allowed any collector. */
};

/* Whether it is a collector whose heap can be fixed, and is not yet. */
bool survey_can_size(const struct contender *base);

/* Adds a case of `base` in a fixed heap. False if it refuses that size. */
bool survey_add_case(struct survey *survey, const struct contender *base,
                     int64_t heap_bytes, enum stage stage, size_t *index);

#endif
