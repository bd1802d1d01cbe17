/* The driver's side of a program's soak: it takes the readings, and ends the
 * run. */
#ifndef GCBENCH_PROGRAM_LEAK_WATCH_H
#define GCBENCH_PROGRAM_LEAK_WATCH_H

#include "harness/inspect/reading.h"
#include "harness/process/intake.h"

/* Starts zeroed, but for its duration and its aim. */
struct leak_watch {
    int64_t duration_ns, start_ns;
    int64_t next_reading_ns, next_snapshot_ns, last_scan_ns;
    int readings;
    bool is_over;
    bool breaks_down,
        is_server; /* For gcbench memory, which looks for no growth. */
    struct stacks stacks;

    struct reading last;
    int64_t most_tracker_bytes;
    int64_t blind_since_ns; /* In the same way as at the last reading. */
    int64_t blind_until_ns; /* The last time that the fork's blind spot held. */
};

/* Adds to the fork's vitals when a reading is due. `rss_bytes` is the kernel's
 * figure for `family`; it is returned without the tracker's own memory. */
int64_t leak_watch_tick(struct leak_watch *watch, struct intake *intake,
                        struct family family, int64_t rss_bytes);

/* A program that ends by itself may let go of its data only then. If its last
 * collection was long before, this is halfway from that to its end: where a
 * second run must be stopped to count its live data. Otherwise it is 0. */
int64_t leak_watch_recount_ns(const struct fork *fork);

/* Adds the fork's sites, and releases the watch. */
void leak_watch_finish(struct leak_watch *watch, struct intake *intake);

#endif
