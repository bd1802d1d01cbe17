/*
 * Watches the processes of a program's run: their memory, and any that run
 * without the allocator.
 */
#ifndef GCBENCH_PROGRAM_TREE_H
#define GCBENCH_PROGRAM_TREE_H

#include "harness/base/family.h"
#include "harness/base/mailbox.h"
#include "harness/base/memory.h"

struct member;

/* A process that the witness was not preloaded into. */
struct unserved_process {
    char name[32];
    int64_t cpu_ns;
};

/* Starts zeroed. */
struct tree_watch {
    struct member *members;
    size_t member_count;
    struct family settled; /* Those that were there at the last two readings. */
    int64_t file_bytes, lazy_free_bytes; /* At the last thorough reading. */
    int64_t next_thorough_ns;
    bool has_lazy_free;

    /* A runtime may map its heap several times, and the kernel then counts
     * each. The caller sets the first. */
    bool may_map_twice, maps_twice;

    struct mailbox *mailbox; /* Once it has many members. */
    int64_t highest_bytes, next_hold_ns;

    struct unserved_process *unserved;
    size_t unserved_count;
    int64_t served_cpu_ns; /* Seen of those that are served. */
};

/* The memory of all that descend from `keeper`, with each page counted once. */
int64_t tree_read(struct tree_watch *watch, pid_t keeper,
                  const char *mailbox_path);

/* No more readings will come, so no process may wait for one. */
void tree_stop(struct tree_watch *watch);

/* The CPU time of all unserved processes, under the name of the busiest; 0 if
 * none. */
struct unserved_process tree_sum_unserved(const struct tree_watch *watch);

void tree_release(struct tree_watch *watch);

#endif
