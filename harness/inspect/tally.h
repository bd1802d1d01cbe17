/* Puts each resident page of one process into one part of its memory. */
#ifndef GCBENCH_INSPECT_TALLY_H
#define GCBENCH_INSPECT_TALLY_H

#include "harness/inspect/subject.h"

enum tally_kind {
    TALLY_BLOCKS, /* Live data, and its rounding. */
    TALLY_HOLES,
    TALLY_IDLE,
    TALLY_COLLECTOR, /* Its heap, whether reachable or not. */
    TALLY_DATA,
    TALLY_STACKS,
    TALLY_OWN_MAPS,
    TALLY_TABLES,
    TALLY_UNSEEN,
    TALLY_TRACKER,
    TALLY_KINDS
};

struct tally {
    double exclusive_bytes[TALLY_KINDS];

    /* Of the pages that other processes map too: all of them, and this one's
     * share, which is in proportion to how many did just then. */
    double shared_bytes[TALLY_KINDS], share_bytes[TALLY_KINDS];

    int64_t files_bytes, lazy_free_bytes, huge_bytes, swap_bytes;

    /* In full, even if shared. The first counts blocks that are not resident
     * too. */
    int64_t held_bytes, mapped_bytes;

    bool has_residence; /* If not, only `held_bytes` is known. */
    bool has_overfull_page;
};

/* Also sets how much of each of the subject's samples is resident. */
struct tally tally_of(struct subject *subject);

#endif
