/* The list that --alloc takes, in which a key may have several values. */
#ifndef GCBENCH_RESOLVE_SPEC_LIST_H
#define GCBENCH_RESOLVE_SPEC_LIST_H

#include "harness/base/error.h"
#include "harness/base/text.h"

/* Adds its SPECs, still escaped: "a:k=1,2:m=3,b" gives "a:k=1:m=3", "a:k=2:m=3"
 * and "b". It stops adding to a sweep once that has passed `most`. */
void spec_list_expand(struct words *specs, const char *list, size_t most);

/* Refuses a comma that may be part of a number, and a ':' or ',' that may be
 * part of an env= value. The message shows nothing of that value. */
bool spec_list_check(const char *list, struct error *err);

#endif
