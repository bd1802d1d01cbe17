/* Binds an allocator whose worker runs in a language's runtime. */
#ifndef GCBENCH_RESOLVE_RUNTIME_H
#define GCBENCH_RESOLVE_RUNTIME_H

#include "harness/plan/settings.h"
#include "harness/resolve/allocator.h"

/* Starts the runtime with its settings, so that what it lacks is refused now.
 */
bool runtime_bind(struct allocator *allocator,
                  const struct run_settings *settings, struct error *err);

#endif
