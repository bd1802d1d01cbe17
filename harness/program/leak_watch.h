/*
 * The driver's side of a program's soak: it reads what the trackers share, and
 * ends the run.
 */
#ifndef GCBENCH_PROGRAM_LEAK_WATCH_H
#define GCBENCH_PROGRAM_LEAK_WATCH_H

#include "harness/inspect/stacks.h"
#include "harness/process/intake.h"

struct leak_watch {
    int fd; /* Of the shared file; -1 if that could not be made. */
    int64_t duration_ns, start_ns, next_reading_ns, next_snapshot_ns;
    bool is_over;
    struct stacks stacks;
};

void leak_watch_init(struct leak_watch *watch, int64_t duration_ns);

/* Adds to the fork's vitals when a reading is due. */
void leak_watch_tick(struct leak_watch *watch, struct intake *intake,
                     int64_t rss_bytes);

/* Adds the fork's sites, and releases the watch. */
void leak_watch_finish(struct leak_watch *watch, struct intake *intake);

#endif
