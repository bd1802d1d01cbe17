/* One running process with a tracker in it, opened to be read. It goes on
 * running, so what is read of it is not all of one instant. */
#ifndef GCBENCH_INSPECT_SUBJECT_H
#define GCBENCH_INSPECT_SUBJECT_H

#include <sys/types.h>

#include "harness/base/tracking.h"
#include "harness/inspect/regions.h"
#include "harness/model/shape.h"

struct subject_sample {
    uintptr_t start, end; /* Samples do not overlap. */
    uint32_t set, way;
    struct tracking_sample taken;
    double resident_bytes, resident_rounding_bytes; /* Of itself alone. */
    double pinned_bytes; /* Its share of the holes beside it. */
    enum maybe lost;
};

struct subject {
    pid_t pid;
    int memory_fd,
        pagemap_fd; /* The second is -1 if the kernel withholds it. */
    struct regions regions;
    uintptr_t tables; /* Their address in the process. */
    struct tracking_head head;
    struct subject_sample *samples; /* In rising order of addresses. */
    size_t sample_count;
};

enum sight { SIGHT_CLEAR, SIGHT_GONE, SIGHT_NO_TRACKER, SIGHT_WITHHELD };

/* Whatever it returns, the caller must close the subject. */
enum sight subject_open(struct subject *subject, pid_t pid);
void subject_close(struct subject *subject);

/* False unless all of it could be read. */
bool subject_read(const struct subject *subject, uintptr_t address,
                  void *buffer, size_t bytes);

/* Reads one member of its struct tracking_tables, or of an array there. */
#define SUBJECT_READ_TABLES(subject, member, buffer, bytes)                    \
    subject_read(subject,                                                      \
                 (subject)->tables + offsetof(struct tracking_tables, member), \
                 buffer, bytes)

/* Whether it maps one of gcbench's own libraries. */
bool subject_is_helper(const struct region *region);

#endif
