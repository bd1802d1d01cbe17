/* Definitions that every layer uses. */
#ifndef GCBENCH_BASE_COMMON_H
#define GCBENCH_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GCBENCH_VERSION "0.2.0"

/* Samples are never negative, so this marks one that was not taken. */
#define UNKNOWN INT64_C(-1)

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

#define US_NS INT64_C(1000)
#define MS_NS (1000 * US_NS)
#define SECOND_NS (1000 * MS_NS)
#define MINUTE_NS (60 * SECOND_NS)

/* The largest integer that every JSON reader holds exactly. */
#define MAX_EXACT_INTEGER ((UINT64_C(1) << 53) - 1)
#define MAX_THREADS 1024

/* A kernel refuses a mask that has no room for all the CPUs that it could have.
 * This many of cpu_set_t hold its greatest number, 8,192. */
#define CPU_SETS 8

/* An empty list may be NULL, to which not even 0 may be added. */
#define END_OF(items, count) ((count) ? (items) + (count) : (items))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1, as qsort wants. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#endif
