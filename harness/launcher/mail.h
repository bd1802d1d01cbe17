/* The launcher's end of the mailbox: it passes on what the program left there.
 */
#ifndef GCBENCH_LAUNCHER_MAIL_H
#define GCBENCH_LAUNCHER_MAIL_H

#include "harness/base/mailbox.h"

/* Returns the path by which the program can open it. */
const char *mail_open(void);

/* Sends the pauses so far, and returns how soon it must be called again. */
int64_t mail_forward_pauses(void);

struct mailbox_recount *mail_recount(void);

/* Sends all of it to the driver, before the fork's last record. Later calls do
 * nothing.
 */
void mail_forward(void);

#endif
