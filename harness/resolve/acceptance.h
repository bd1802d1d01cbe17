/*
 * Asks a library, in a worker that measures nothing, whether it accepts its
 * settings.
 */
#ifndef GCBENCH_RESOLVE_ACCEPTANCE_H
#define GCBENCH_RESOLVE_ACCEPTANCE_H

#include "harness/plan/settings.h"
#include "harness/resolve/allocator.h"

/* Refuses what the library rejects or does not know, whether it is a key or a
 * variable. Adds to the allocator's doubts what it takes, but changes. */
bool acceptance_check(struct allocator *allocator,
                      const struct run_settings *settings, struct error *err);

/* Adds a sentence, which starts with "KEY=", for each setting that was read
 * back with another value. */
void acceptance_list_changes(struct words *changes, const struct spec *spec,
                             json_t *effective);

#endif
