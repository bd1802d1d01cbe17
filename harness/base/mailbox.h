/*
 * Shared memory in which the processes of a user's program leave records for
 * the launcher. Once it is mapped, writing to it takes no system call and no
 * privilege, so it outlasts a seccomp filter or a change of user.
 */
#ifndef GCBENCH_BASE_MAILBOX_H
#define GCBENCH_BASE_MAILBOX_H

#include <stdatomic.h>

#include "harness/base/common.h"

/* Holds a path to it. */
#define MAILBOX_VARIABLE "GCBENCH_MAILBOX"

enum { MAILBOX_TEXT_BYTES = 30000, MAILBOX_PAUSES = 1 << 11 };

struct mailbox_pause {
    int64_t start_ns, duration_ns, heap_bytes;
    uint32_t collections;    /* That it finished. */
    _Atomic uint32_t number; /* From 1; it is written last. */
};

/* After the last reading, a tracker has its collector count what is reachable
 * once more. A process that is asleep gets this signal, which does nothing by
 * default. */
#define RECOUNT_SIGNAL SIGURG
enum recount_state {
    RECOUNT_NOT_WANTED,
    RECOUNT_WANTED,
    RECOUNT_BEGUN,
    RECOUNT_DONE
};

struct mailbox_recount {
    _Atomic int pid; /* That has the largest heap; 0 if there is none. */
    _Atomic size_t heap_bytes;
    _Atomic enum recount_state state;
};

struct mailbox {
    _Atomic size_t malloc_calls, malloc_bytes;       /* Of its first calls. */
    _Atomic uint32_t served_starts, unserved_starts; /* Of programs. */

    /* Many processes can reach a peak and end between two of the driver's
     * readings. So while this is set, one that is about to end waits for the
     * next. */
    _Atomic uint32_t holds_exits, has_held_exit;
    _Atomic uint32_t readings_begun, readings_done; /* The second is a futex. */

    _Atomic bool has_collector, has_lost_pauses, met_exhaustion;
    _Atomic uint32_t pause_count;
    struct mailbox_recount recount;

    _Atomic uint32_t used_bytes;

    /* Lines, each of which gets its first byte last. */
    char text[MAILBOX_TEXT_BYTES];

    struct mailbox_pause
        pauses[MAILBOX_PAUSES]; /* A ring, which the launcher empties. */
};

#endif
