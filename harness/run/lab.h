/* All that a session needs of the real world. Tests of decisions put made-up
 * timings in its place. */
#ifndef GCBENCH_RUN_LAB_H
#define GCBENCH_RUN_LAB_H

#include "harness/run/contenders.h"
#include "harness/run/measure.h"

struct lab {
    struct contender *(*open_contender)(const char *spec,
                                        struct program *program,
                                        const struct run_settings *settings,
                                        struct error *err);
    void (*measure_fork)(const struct measurement *measurement,
                         struct intake *intake);
    bool (*measure_in_turns)(const struct measurement *measurements,
                             struct intake *const *intakes, size_t count);
    int64_t (*now_ns)(void);
};

extern const struct lab real_lab;

#endif
