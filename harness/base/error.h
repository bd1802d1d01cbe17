/* Driver code returns false and fills a struct error; only main prints it. */
#ifndef GCBENCH_BASE_ERROR_H
#define GCBENCH_BASE_ERROR_H

#include "harness/base/common.h"

struct error {
    char text[2048];
};

/* All three return false, so that a caller can `return error_set(...)`. */
PRINTF_LIKE(2) bool error_set(struct error *err, const char *format, ...);

/* Appends the description of errno. */
PRINTF_LIKE(2) bool error_errno(struct error *err, const char *format, ...);

/* Puts context in front of the message already there. */
PRINTF_LIKE(2) bool error_prefix(struct error *err, const char *format, ...);

#endif
