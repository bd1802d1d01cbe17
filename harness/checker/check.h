/* A check runs in a process of its own, on whichever malloc that has. It passes
 * by returning. A crash or a hang fails a check of the contract. */
#ifndef GCBENCH_CHECKER_CHECK_H
#define GCBENCH_CHECKER_CHECK_H

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/common.h"

struct check {
    const char *name;
    const char *rule; /* What it holds the malloc to, and whose rule that is. */
    void (*run)(void);
};

/* Says what it is about to do, for the message if it never returns. */
PRINTF_LIKE(1) void check_doing(const char *format, ...);

/* Reports a choice that the rules leave open. */
PRINTF_LIKE(1) void check_note(const char *format, ...);
PRINTF_LIKE(1) _Noreturn void check_fail(const char *format, ...);

/* The machine does not allow the check to be made. */
PRINTF_LIKE(1) _Noreturn void check_skip(const char *format, ...);

/* Fails if `block` is NULL. */
void *check_given(void *block, const char *call, size_t bytes)
    __attribute__((returns_nonnull));

/* A pattern that differs with `salt`. */
void check_fill(void *block, size_t bytes, unsigned salt);
bool check_holds(const void *block, size_t bytes, unsigned salt);

/* Hides a value from the compiler, which knows what malloc should do. */
size_t check_opaque_size(size_t bytes);
void *check_opaque(void *block);

/* From 1 byte to 4 MiB: every size at first, and then ever wider steps. 0
 * follows the last. */
size_t check_next_size(size_t bytes);

#endif
