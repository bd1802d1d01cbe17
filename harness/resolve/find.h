/* From a SPEC to the worker and the library that serve it. */
#ifndef GCBENCH_RESOLVE_FIND_H
#define GCBENCH_RESOLVE_FIND_H

#include "harness/plan/settings.h"
#include "harness/resolve/allocator.h"

/* Refuses a SPEC that cannot be honoured. A library that merely crashes or
 * hangs is accepted, since that is a result. NULL on failure. */
struct allocator *allocator_find(const char *spec, bool is_for_musl,
                                 const struct run_settings *settings,
                                 struct error *err);

#endif
