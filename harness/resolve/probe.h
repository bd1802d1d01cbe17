/* Tries an allocator in a worker that measures nothing, so that a mistake is
 * refused at once. Each fills in what it learns in `allocator->record`. */
#ifndef GCBENCH_RESOLVE_PROBE_H
#define GCBENCH_RESOLVE_PROBE_H

#include "harness/resolve/allocator.h"

/* Whether the library serves under `prefix`, which it then keeps. */
bool probe_library(struct allocator *allocator, const char *prefix,
                   const struct run_settings *settings, struct error *err);

/* Whether the library would serve the user's command, whose main is not run. */
bool probe_command(struct allocator *allocator,
                   const struct run_settings *settings, struct error *err);

/* Whether the library accepts the SPEC's settings. */
bool probe_settings(struct allocator *allocator,
                    const struct run_settings *settings, struct error *err);

#endif
