/* The state of a survey of collectors across heap sizes. */
#ifndef GCBENCH_CURVE_SURVEY_H
#define GCBENCH_CURVE_SURVEY_H

#include "harness/run/session.h"

struct survey {
    struct session *session;
    const struct benchmark *benchmark;
    const struct allocators *bases; /* As the user gave them. */
    int64_t max_time_ns, rounds;

    struct allocators opened;
    int64_t longest_timeout_ns; /* That the search allowed any collector. */
};

/* Whether it is a collector whose heap can be fixed, and is not yet. */
bool survey_can_size(const struct allocator *base);

/* Adds a case of `base` in a fixed heap. False if it refuses that size. */
bool survey_add_case(struct survey *survey, const struct allocator *base,
                     int64_t heap_bytes, enum stage stage, size_t *index);

#endif
