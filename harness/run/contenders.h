/* A contender is what a comparison is between: an allocator and, if any, the
 * program that it serves. */
#ifndef GCBENCH_RUN_CONTENDERS_H
#define GCBENCH_RUN_CONTENDERS_H

#include "harness/plan/program.h"
#include "harness/plan/settings.h"
#include "harness/resolve/allocator.h"

struct contender {
    char *label;
    struct allocator *allocator; /* Found, and accepted by the runner. */
    struct program *program;     /* NULL for a worker. Not owned. */
};

/* NULL if the SPEC is refused. */
struct contender *contender_open(const char *spec, struct program *program,
                                 const struct run_settings *settings,
                                 struct error *err);
void contender_free(struct contender *contender);

static inline const struct spec *
contender_spec(const struct contender *contender)
{
    return &contender->allocator->spec;
}

/* A list that owns its items. */
struct contenders {
    struct contender **items;
    size_t count;
};

/* Opens each SPEC, where "all" stands for every installed allocator that
 * applies, with or without references. Equal labels are refused. */
bool contenders_open(struct contenders *list, const struct words *specs,
                     struct program *program,
                     const struct run_settings *settings, bool with_reference,
                     struct error *err);
void contenders_release(struct contenders *list);

#endif
