/* The driver's side of gcbench record: it empties the ring into a trace. */
#ifndef GCBENCH_PROGRAM_RECORDING_H
#define GCBENCH_PROGRAM_RECORDING_H

#include "harness/base/error.h"
#include "harness/base/ring.h"
#include "harness/trace/trace_writer.h"

struct recorded_thread;

struct recording {
    int ring_fd;
    struct ring *ring;
    struct trace_writer writer;
    int64_t stalled_since_ns;

    struct recorded_thread *threads; /* That have not ended. */
    size_t thread_count, resizing_count;
    int64_t threads_seen, processes_seen;
    uint32_t newest_process;
};

/* The trace goes to `fd`. */
bool recording_open(struct recording *recording, int fd, struct error *err);

/* Takes events for a few milliseconds, or until there are none. */
void recording_drain(struct recording *recording);

/* Once the program has ended: takes the rest, and releases all but the figures.
 */
void recording_close(struct recording *recording);

/* It has as many events as a trace may have. */
bool recording_is_full(const struct recording *recording);

#endif
