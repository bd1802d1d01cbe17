/* Opens allocators for a run: found, and accepted by its runner. */
#ifndef GCBENCH_RUN_ALLOCATORS_H
#define GCBENCH_RUN_ALLOCATORS_H

#include "harness/plan/settings.h"
#include "harness/resolve/allocator.h"

/* NULL if the SPEC is refused. */
struct allocator *allocator_open(const char *spec,
                                 const struct run_settings *settings,
                                 struct error *err);

/* A list that owns its items. */
struct allocators {
    struct allocator **items;
    size_t count;
};

/* Opens each SPEC, where "all" stands for every installed allocator that
 * applies, with or without references. Equal labels are refused. */
bool allocators_open(struct allocators *list, const struct words *specs,
                     const struct run_settings *settings, bool with_reference,
                     struct error *err);
void allocators_release(struct allocators *list);

#endif
