/* Searches an allocator's listed settings, alone and combined. */
#ifndef GCBENCH_RUN_SETTING_SEARCH_H
#define GCBENCH_RUN_SETTING_SEARCH_H

#include "allocators/traits.h"

/* Measures the allocator with `keys` after its SPEC, and returns what that
 * costs; lower is better. Infinity if it is refused or fails, and NaN to end
 * the search. */
typedef double setting_trial(void *context, const char *keys);

/* Tries each row that acts on any of `aims`. It then adds to the best each
 * other that helped, and last tries all together. */
void setting_search(const struct tunable *rows, unsigned aims,
                    double plain_cost, setting_trial *trial, void *context);

/* Each is text to follow a SPEC. */
bool settings_share_a_key(const char *keys, const char *others);

#endif
