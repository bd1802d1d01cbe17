/* The environment of a measured process. Inherited allocator variables would
 * change a result without a trace, so they never get through. */
#ifndef GCBENCH_RESOLVE_ENVIRONMENT_H
#define GCBENCH_RESOLVE_ENVIRONMENT_H

#include "harness/model/result.h"
#include "harness/resolve/spec.h"

/* Adds the few variables that a worker needs or, with `everything`, all of
 * the user's but the allocators'. */
void environment_inherit(struct words *env, bool everything);

/* Adds the variables that carry a SPEC's settings, and its env= keys.
 * `prefix` is that of the library's function names. */
bool environment_add_spec(struct words *env, const struct spec *spec,
                          const char *prefix, struct error *err);

/* Warns of the variables left out, and names the SPEC that would apply each. */
void environment_warn_ignored(struct result *result);

#endif
