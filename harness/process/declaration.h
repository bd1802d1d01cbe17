/* What a worker says of its allocator, when it is asked only to describe it. */
#ifndef GCBENCH_PROCESS_DECLARATION_H
#define GCBENCH_PROCESS_DECLARATION_H

#include "harness/base/param.h"
#include "harness/model/shape.h"

struct declared_key {
    char *name, *help;
    enum param_type type;
    int64_t min, max;
};

struct declared_tuning {
    char *keys; /* To follow a SPEC. */
};

struct declaration {
    bool collects, moves;
    struct declared_key *keys;
    size_t key_count;
    struct declared_tuning *tunings;
    size_t tuning_count;
};

extern const struct shape declaration_shape, declared_key_shape,
    declared_tuning_shape;

#endif
