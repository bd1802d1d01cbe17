/* All the descendants of a process, as /proc has them now. */
#ifndef GCBENCH_BASE_FAMILY_H
#define GCBENCH_BASE_FAMILY_H

#include <sys/types.h>

#include "harness/base/common.h"

struct family {
    pid_t *pids; /* The caller frees them. */
    size_t count;
};

/* Without `root` itself. It must be a subreaper, or orphans are missed. */
struct family family_below(pid_t root);

/* The letter that ps shows, such as 'T' for stopped; 0 if it is gone. */
char family_state(pid_t thread);

/* Whether any thread of theirs is on a CPU, or in the queue for one. */
bool family_has_runnable_below(pid_t root);

void family_signal_below(pid_t root, int number);

/* Kills the descendants of this process, which is a subreaper, and waits until
 * none is left. */
void family_end_own(void);

/* Cheap, but a page that several share counts in full for each. The sizes of a
 * process that is gone are 0. */
struct process_status {
    int64_t rss_bytes, anonymous_bytes;
    pid_t parent;
};

struct process_status family_read_status(pid_t pid);

/* The kernel walks every page table for this, and holds up the process's mmap
 * meanwhile. */
struct family_memory {
    int64_t bytes, lazy_free_bytes, file_bytes;
    int64_t anonymous_bytes; /* As in their statuses at that moment, summed. */
    int64_t private_bytes;   /* Written to, and mapped by no other process. */
};

/* With its share of each page that others map too. */
struct family_memory family_read_share(pid_t pid);

/* Of all that descend from `root`, with each page counted once. */
struct family_memory family_read_memory_below(pid_t root);

/* Shares add up only if all who share a page are read, and stay meanwhile: one
 * that leaves passes its share on to those that are read after it. This says
 * whether any has ended or gone on to another program, since it had that RSS.
 */
bool family_has_shrunk(struct family family, const int64_t *rss_bytes);

/* Of one process's own threads, living or not; UNKNOWN if it is gone. */
int64_t family_process_cpu_ns(pid_t pid);

/* Of the children that one process has waited for, in the kernel's ticks. */
int64_t family_reaped_cpu_ns(pid_t pid);

/* Both of those, over all that descend from `root`. */
int64_t family_cpu_ns_below(pid_t root);

/* "/proc/PID/NAME" */
struct proc_path {
    char text[64];
};

struct proc_path proc_path(pid_t pid, const char *name);

/* The same for a file about its memory. Once a process's first thread has left,
 * only the others' files tell of that. */
struct proc_path proc_living_path(pid_t pid, const char *name);

/* One process's RSS, with a memory file that it maps several times counted
 * once. */
int64_t family_rss_once_bytes(pid_t pid);

#endif
