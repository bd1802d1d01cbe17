/* Runs in which two cases took turns. They give ratios of time and CPU time and
 * nothing else, so they are kept apart from the forks. Members are named as in
 * the result file, and interleaving.c says what each means. */
#ifndef GCBENCH_MODEL_INTERLEAVING_H
#define GCBENCH_MODEL_INTERLEAVING_H

#include "harness/model/shape.h"

struct interleaved_run {
    int64_t round, cpu_ns, rival_cpu_ns, wall_ns, rival_wall_ns;
};

/* The result file calls a round in turns an interleaving, and a turn a slice.
 */
struct interleaving {
    char *rival;
    int64_t slice_ns;
    bool is_check;
    char *set_aside;
    struct interleaved_run *runs;
    size_t run_count;
};

extern const struct shape interleaving_shape;

#endif
