/* Chooses among the trials, and measures the choice again beside today's
 * allocator, so that luck is not reported as its gain. */
#ifndef GCBENCH_MEMORY_REMEDY_H
#define GCBENCH_MEMORY_REMEDY_H

#include "harness/memory/trials.h"

/* Sets the result's `remedy` and `trimming`, if any is confirmed within the
 * result's `max_slowdown`. */
void remedy_find(struct trials *trials, int64_t limit_ns,
                 struct interleave_choice interleaving);

#endif
