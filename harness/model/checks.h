/* What check-malloc found of one allocator. */
#ifndef GCBENCH_MODEL_CHECKS_H
#define GCBENCH_MODEL_CHECKS_H

#include "harness/model/shape.h"

enum check_kind { CHECK_CONTRACT, CHECK_HARDENING };

struct check_outcome {
    char *name, *rule;
    enum check_kind kind;
    bool passed;
    char *detail;
    enum maybe skipped;
};

extern const struct shape check_shape;

/* How many checks of the contract failed. */
size_t checks_broken_count(const struct check_outcome *checks, size_t count);

#endif
