/* Minimum mutator utilisation is one minus this, over the window. */
#ifndef GCBENCH_MODEL_PAUSES_H
#define GCBENCH_MODEL_PAUSES_H

#include "harness/model/fork.h"

/* The most time paused in any window of a run that lasted `span_ns`, or
 * UNKNOWN if the run was shorter than the window. Pauses are placed by
 * measured_at_ns, in order, and do not overlap. */
int64_t pauses_worst_window_ns(const struct pause *pauses, size_t count,
                               int64_t window_ns, int64_t span_ns);

/* Sorts them by `measured_at_ns`, and joins those that overlap. Returns how
 * many are left. */
size_t pauses_merge(struct pause *pauses, size_t count);

#endif
