#include "harness/program/recording.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/family.h"
#include "harness/base/memory.h"
#include "harness/process/suspend.h"
#include "harness/trace/trace_file.h"

#define DRAIN_NS (9 * MS_NS)
#define NAP_US 300

/* After this long, a ticket's owner must have been killed. */
#define STALL_NS (2 * SECOND_NS)

enum { THREADS_BEFORE_SWEEP = MAX_THREADS / 4 };

struct recorded_thread {
    uint32_t id, process;
    uint64_t
        resizing; /* The old address of a realloc that is under way; or 0. */
    bool
        was_overtaken; /* That address has been reused, and written as freed. */
    bool is_gone;
    uint32_t gone_by; /* The ticket before which all its events lie. */
};

bool recording_open(struct recording *recording, int fd, struct error *err)
{
    *recording =
        (struct recording){memfd_create("ring", MFD_CLOEXEC), MAP_FAILED};
    if (recording->ring_fd >= 0 &&
        ftruncate(recording->ring_fd, sizeof *recording->ring) == 0)
        recording->ring =
            mmap(NULL, sizeof *recording->ring, PROT_READ | PROT_WRITE,
                 MAP_SHARED, recording->ring_fd, 0);
    if (recording->ring == MAP_FAILED)
        return error_errno(err,
                           "cannot make the memory that the recorder shares");
    trace_writer_init(&recording->writer, fd);
    return true;
}

bool recording_is_full(const struct recording *recording)
{
    return recording->writer.lines >= TRACE_MAX_EVENTS - MAX_THREADS;
}

static void end_thread(struct recording *recording,
                       struct recorded_thread *thread)
{
    trace_writer_add(
        &recording->writer,
        &(struct trace_line){.thread_done = true, .thread = thread->id});
    recording->resizing_count -= thread->resizing != 0;
    *thread = recording->threads[--recording->thread_count];
}

/* A process that ends says nothing, and replay can have only so many threads at
 * once. */
static void sweep_threads(struct recording *recording)
{
    for (size_t i = recording->thread_count; i-- > 0;) {
        struct recorded_thread *thread = &recording->threads[i];
        if (!thread->is_gone &&
            access(proc_path((pid_t)thread->id, "").text, F_OK) != 0) {
            thread->is_gone = true;
            thread->gone_by = recording->ring->issued;
        }
        /* Ending one early costs only its identity: a later event starts
         * another. */
        bool is_crowded = recording->thread_count >= MAX_THREADS - 1;
        if (thread->is_gone && !thread->resizing &&
            (is_crowded ||
             (int32_t)(recording->ring->taken - thread->gone_by) >= 0))
            end_thread(recording, thread);
    }
}

static struct recorded_thread *find_thread(struct recording *recording,
                                           const struct ring_event *event)
{
    for (size_t i = recording->thread_count; i-- > 0;)
        if (recording->threads[i].id == event->thread)
            return &recording->threads[i];
    if (recording->thread_count >= THREADS_BEFORE_SWEEP &&
        (recording->threads_seen % THREADS_BEFORE_SWEEP == 0 ||
         recording->thread_count >= MAX_THREADS - 1))
        sweep_threads(recording);
    recording->threads_seen++;
    recording->threads = memory_checked(
        reallocarray(recording->threads, recording->thread_count + 1,
                     sizeof *recording->threads));
    recording->threads[recording->thread_count] =
        (struct recorded_thread){event->thread};
    return &recording->threads[recording->thread_count++];
}

/* Another thread has been given the old address of a realloc that is yet to be
 * written. That becomes a free now, and a malloc later. */
static void note_overtaking(struct recording *recording, uint64_t address)
{
    for (struct recorded_thread *thread = recording->threads;
         thread < END_OF(recording->threads, recording->thread_count);
         thread++) {
        if (thread->resizing != address || thread->was_overtaken)
            continue;
        thread->was_overtaken = true;
        trace_writer_add(&recording->writer,
                         &(struct trace_line){.op = TRACE_FREE,
                                              .thread = thread->id,
                                              .address = address});
    }
}

static uint64_t address_in_trace(const struct ring_event *event,
                                 uint64_t address)
{
    return address ? address ^ (uint64_t)event->process << TRACE_PROCESS_SHIFT
                   : 0;
}

static void take_event(struct recording *recording,
                       const struct ring_event *event)
{
    static const enum trace_op ops[] = {[RING_MALLOC] = TRACE_MALLOC,
                                        [RING_CALLOC] = TRACE_CALLOC,
                                        [RING_MEMALIGN] = TRACE_MEMALIGN,
                                        [RING_REALLOC] = TRACE_REALLOC,
                                        [RING_FREE] = TRACE_FREE};
    struct recorded_thread *thread = find_thread(recording, event);
    if (thread->process != event->process + 1) {
        thread->process = event->process + 1;
        recording->processes_seen +=
            thread->process > recording->newest_process;
        recording->newest_process =
            GREATER(recording->newest_process, thread->process);
    }
    uint64_t address = address_in_trace(event, event->address);
    if (event->call >= RING_THREAD_DONE) {
        end_thread(recording, thread);
        return;
    }
    if (event->call == RING_BEFORE_REALLOC) {
        recording->resizing_count += thread->resizing == 0;
        thread->resizing = address;
        thread->was_overtaken = false;
        return;
    }

    struct trace_line line = {.op = ops[event->call],
                              .thread = event->thread,
                              .address = address,
                              .bytes = event->bytes,
                              .alignment = event->detail};
    if (event->call == RING_REALLOC) {
        line.old_address =
            thread->was_overtaken ? 0 : address_in_trace(event, event->detail);
        recording->resizing_count -= thread->resizing != 0;
        thread->resizing = 0;
    }
    if (recording->resizing_count > 0 && line.op != TRACE_FREE && address)
        note_overtaking(recording, address);
    trace_writer_add(&recording->writer, &line);
}

/* Takes all that are ready, up to a part of the ring. Returns their number. */
static uint32_t take_ready(struct recording *recording)
{
    struct ring *ring = recording->ring;
    uint32_t first = ring->taken, count = 0;
    for (; count < RING_EVENTS / 16 && !ring->is_closed; count++) {
        const struct ring_event *event =
            &ring->events[(first + count) % RING_EVENTS];
        if (atomic_load_explicit(&event->ticket, memory_order_acquire) !=
            first + count + 1)
            break;
        take_event(recording, event);
        if (recording->writer.failure || recording_is_full(recording))
            ring->is_closed = true;
    }
    ring->taken = first + count;
    return count;
}

static void skip_if_stalled(struct recording *recording)
{
    int64_t now_ns = suspend_clock_ns();
    if (recording->ring->issued == recording->ring->taken ||
        !recording->stalled_since_ns) {
        recording->stalled_since_ns = now_ns;
    } else if (now_ns - recording->stalled_since_ns > STALL_NS) {
        recording->ring->taken++;
        recording->stalled_since_ns = 0;
    }
}

void recording_drain(struct recording *recording)
{
    /* A busy program fills the ring sooner than the next tick comes, so it is
     * followed closely. */
    int64_t end_ns = clock_now_ns() + DRAIN_NS;
    uint32_t all = 0;
    do {
        uint32_t count = take_ready(recording);
        all += count;
        if (all == 0)
            break;
        if (count < RING_EVENTS / 16)
            usleep(NAP_US);
    } while (clock_now_ns() < end_ns);

    if (all > 0)
        recording->stalled_since_ns = 0;
    else
        skip_if_stalled(recording);
}

void recording_close(struct recording *recording)
{
    struct ring *ring = recording->ring;
    for (uint32_t skipped = 0; !ring->is_closed &&
                               ring->taken != ring->issued &&
                               skipped < RING_EVENTS;) {
        if (take_ready(recording) == 0) {
            ring->taken++;
            skipped++;
        }
    }
    trace_writer_finish(&recording->writer);
    free(recording->threads);
    munmap(ring, sizeof *ring);
    close(recording->ring_fd);
}
