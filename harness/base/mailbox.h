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

enum { MAILBOX_TEXT_BYTES = 30000 };

struct mailbox {
    _Atomic size_t malloc_calls, malloc_bytes;       /* Of its first calls. */
    _Atomic uint32_t served_starts, unserved_starts; /* Of programs. */

    /* Many processes can reach a peak and end between two of the driver's
     * readings. So while this is set, one that is about to end waits for the
     * next. */
    _Atomic uint32_t holds_exits, has_held_exit;
    _Atomic uint32_t readings_begun, readings_done; /* The second is a futex. */

    _Atomic uint32_t used_bytes;

    /* Lines, each of which gets its first byte last. */
    char text[MAILBOX_TEXT_BYTES];
};

#endif
