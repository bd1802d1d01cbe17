/* How to get a SPEC's effect in one's own program. */
#ifndef GCBENCH_RUN_ADVICE_H
#define GCBENCH_RUN_ADVICE_H

#include "harness/run/allocator.h"

/* `live_bytes` is what heap=3x multiplies. */
void advice_fill(struct recommendation *recommendation,
                 const struct allocator *allocator, uint64_t live_bytes);

#endif
