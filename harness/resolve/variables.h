/*
 * Checks the variables that a SPEC passes with env=, where the library itself
 * would ignore a mistake in silence.
 */
#ifndef GCBENCH_RESOLVE_VARIABLES_H
#define GCBENCH_RESOLVE_VARIABLES_H

#include "harness/base/error.h"
#include "harness/resolve/allocator.h"

/* The catalog's entry for the library that serves, even if it was given by its
 * path. */
const struct known_allocator *
variables_owner(const struct allocator *allocator);

/* Refuses what is surely a mistake. What may be meant for the program instead
 * is added to the allocator's doubts. */
bool variables_check(struct allocator *allocator, struct error *err);

#endif
