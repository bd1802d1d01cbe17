/*
 * Sends records from inside a user's program, through its mailbox. It may be
 * called from any thread, from inside malloc, and from a child of vfork.
 */
#ifndef GCBENCH_WITNESS_MAILBOX_SEND_H
#define GCBENCH_WITNESS_MAILBOX_SEND_H

#include "harness/base/mailbox.h"

/* NULL until it is open. */
extern struct mailbox *own_mailbox;

/* False if there is no mailbox, or this user may not open it. */
bool mailbox_open(void);

/* Whether a program that this process started now could open it. */
bool mailbox_is_in_reach(void);

/* One record, unless the same has been given before. It makes no system call.
 */
PRINTF_LIKE(1) void mailbox_send(const char *format, ...);

/* It makes no system call either. */
void mailbox_add_pause(int64_t start_ns, int64_t duration_ns,
                       uint32_t collections, int64_t heap_bytes);

#endif
