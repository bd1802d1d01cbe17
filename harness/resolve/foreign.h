/* Binds an allocator whose SPEC names a command, and learns from the worker
 * what it can do. */
#ifndef GCBENCH_RESOLVE_FOREIGN_H
#define GCBENCH_RESOLVE_FOREIGN_H

#include "harness/plan/settings.h"
#include "harness/resolve/allocator.h"

/* A worker that starts and then misbehaves is let through if the SPEC has no
 * keys for it, so that its forks fail, and the other cases go on. */
bool foreign_bind(struct allocator *allocator,
                  const struct run_settings *settings, struct error *err);

#endif
