/* How to get a SPEC's effect in one's own program. */
#ifndef GCBENCH_RESOLVE_ADVICE_H
#define GCBENCH_RESOLVE_ADVICE_H

#include "harness/resolve/allocator.h"

/* `live_bytes` is what heap=3x multiplies; 0 for a program. */
void advice_fill(struct recommendation *recommendation,
                 const struct allocator *allocator, uint64_t live_bytes,
                 int64_t available_bytes);

#endif
