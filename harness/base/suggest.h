/* Finds what a mistyped name was meant to be. */
#ifndef GCBENCH_BASE_SUGGEST_H
#define GCBENCH_BASE_SUGGEST_H

#include "harness/base/common.h"
#include "harness/base/error.h"

/* Start one with only `typed`, and offer it every known name. */
struct suggestion {
    const char *typed;
    const char *name; /* The nearest so far, if any is near. */
    size_t distance;
};

/* Letter case, and '-' for '_', make no difference. */
void suggest_offer(struct suggestion *suggestion, const char *name);

/* Adds "; did you mean NAME?" to an error, if a name is near. Returns false. */
bool suggest_in_error(const struct suggestion *suggestion, struct error *err);

#endif
