/* Takes the stack of the calling thread. It takes no lock and makes no system
 * call, where the C library's search for a loaded file takes none. */
#ifndef GCBENCH_PRELOAD_UNWINDING_H
#define GCBENCH_PRELOAD_UNWINDING_H

#include "harness/base/tracking.h"

/* Without the tracker's own frames. */
void unwinding_take(struct tracking_stack *stack);

#endif
