/*
 * How a recorder inside a user's program passes its calls to the driver: a ring
 * in a shared file, with one order over every thread and process.
 */
#ifndef GCBENCH_BASE_RING_H
#define GCBENCH_BASE_RING_H

#include <stdatomic.h>

#include "harness/base/common.h"

/* Holds a path to it. */
#define RING_VARIABLE "GCBENCH_RING"

enum { RING_EVENTS = 1 << 17 };

enum ring_call {
    RING_MALLOC,
    RING_CALLOC,
    RING_MEMALIGN,
    RING_REALLOC,
    RING_BEFORE_REALLOC, /* From here on, its old address may be reused. */
    RING_FREE,
    RING_THREAD_DONE
};

struct ring_event {
    _Atomic uint32_t ticket; /* Plus 1, once the rest is written. */
    uint32_t call, process, thread;
    uint64_t address, bytes;
    uint64_t detail; /* The old address, or the alignment. */
};

/* An allocation takes its ticket after it is made, and a release before. */
struct ring {
    _Alignas(128) _Atomic uint32_t issued;
    _Alignas(128) _Atomic uint32_t taken; /* By the driver. */
    _Atomic uint32_t processes;
    _Atomic uint32_t is_closed; /* No more are wanted. */
    _Alignas(128) struct ring_event events[RING_EVENTS];
};

#endif
