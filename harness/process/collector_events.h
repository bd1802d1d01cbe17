/* The pauses, stalls and collections of a user's program. They come from any of
 * its processes, in no order, and are put into its iterations at the end. */
#ifndef GCBENCH_PROCESS_COLLECTOR_EVENTS_H
#define GCBENCH_PROCESS_COLLECTOR_EVENTS_H

#include "harness/process/intake.h"

void collector_events_add(struct intake *intake, struct collector_event event);

/* Once the fork has ended. It does nothing unless a collector was heard from.
 */
void collector_events_settle(struct intake *intake, bool has_stalls);

#endif
