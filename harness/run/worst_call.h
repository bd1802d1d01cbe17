/* The longest call that is an allocator's own. A workload makes the same calls
 * in every fork, so one that is slow in only some was held up by the machine.
 */
#ifndef GCBENCH_RUN_WORST_CALL_H
#define GCBENCH_RUN_WORST_CALL_H

#include "harness/base/stretches.h"
#include "harness/model/result.h"

/* What a case's forks have shown so far. The caller frees it. */
struct call_bounds;

/* Takes in the calls of the case's newest fork, which it may change, and sets
 * the case's worst call anew. `*bounds` is NULL at first. */
void worst_call_update(struct call_bounds **bounds, struct stretches *calls,
                       struct bench_case *bench);

#endif
