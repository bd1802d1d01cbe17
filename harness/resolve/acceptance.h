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

/* Refuses a setting that the library reads back with another value. */
bool acceptance_check_effective(const struct spec *spec, json_t *effective,
                                struct error *err);

/* Refuses a NAME=VALUE with a setting that this version would not read. */
bool acceptance_check_version(const struct known_allocator *known,
                              const char *version, const char *variable,
                              struct error *err);

#endif
