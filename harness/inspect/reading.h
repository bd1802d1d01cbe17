/* Measures where the memory of a running program is, on any malloc. Its
 * processes must have the tracker preloaded, whose own memory is left out. */
#ifndef GCBENCH_INSPECT_READING_H
#define GCBENCH_INSPECT_READING_H

#include "harness/base/family.h"
#include "harness/inspect/stacks.h"
#include "harness/model/parts.h"

enum blindness {
    BLIND_TO_NOTHING,
    BLIND_NO_TRACKER,   /* That process's RSS counts as unseen. */
    BLIND_TO_PROCESS,   /* The kernel lets none of it be read. */
    BLIND_TO_RESIDENCE, /* Its blocks are counted, but there are no parts. */
    BLIND_TO_COLLECTOR, /* It has not yet said what is reachable. */
    BLIND_MISCOUNT /* Calls go unseen, so nothing is known of its blocks. */
};

struct reading {
    bool has_parts;
    struct memory_parts parts;

    /* Added over processes, with what they share counted for each. The first is
     * of blocks, resident or not; the second of own maps and stacks. Either may
     * be UNKNOWN. */
    int64_t held_bytes, mapped_bytes;

    int64_t tracker_bytes;
    int64_t counts; /* Of what is reachable, by a collector, so far. */

    /* The worst, and the process that it concerns. */
    enum blindness blindness;
    pid_t blind_to;
};

/* With `stacks`, the processes' samples go into its latest snapshot. Looking
 * for lost blocks too takes about a second for each GiB. */
struct reading reading_take(struct family family, struct stacks *stacks,
                            bool looks_for_lost);

/* The cause and the remedy, while that process is still there. The caller frees
 * it. */
char *reading_explain(const struct reading *reading);

#endif
