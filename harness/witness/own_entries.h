/* The calls that are an allocator's own, such as mallocx.
 */
#ifndef GCBENCH_WITNESS_OWN_ENTRIES_H
#define GCBENCH_WITNESS_OWN_ENTRIES_H

#include "harness/base/common.h"

/* Tells the driver which helper to preload beside `library`, if any. */
void own_entries_announce(const char *library);

/* Fails the fork if a loaded file allocates by the own calls of any malloc but
 * `library`, which preloading does not replace. */
void own_entries_check(const char *library);

/* For a malloc that only this process is linked to: opens that helper, which
 * lies beside `hooks`, and points the loaded files' references at it. */
void own_entries_attach(const char *library, const char *hooks);

#endif
