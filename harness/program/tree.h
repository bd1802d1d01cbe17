/*
 * Watches the processes of a program's run: their memory, and any that run
 * without the allocator.
 */
#ifndef GCBENCH_PROGRAM_TREE_H
#define GCBENCH_PROGRAM_TREE_H

#include "harness/base/family.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"

struct member;

/* Starts zeroed. */
struct tree_watch {
    struct member *members;
    size_t member_count;
    int64_t shared_bytes; /* At the last thorough reading. */
    int64_t lazy_free_bytes, next_thorough_ns;
    bool has_lazy_free;

    /* A process that becomes another user can send no more records. */
    bool changed_user;

    /* Of processes that the witness was not preloaded into. */
    int64_t stranger_cpu_ns;
    char *stranger;
};

/* The memory of all that descend from `keeper`, with each page counted once. */
int64_t tree_read(struct tree_watch *watch, pid_t keeper);

void tree_release(struct tree_watch *watch);

#endif
