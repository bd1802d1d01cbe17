/* Turns the records and memory readings of one process into a fork. */
#ifndef GCBENCH_PROCESS_INTAKE_H
#define GCBENCH_PROCESS_INTAKE_H

#include <sys/types.h>

#include "harness/base/histogram.h"
#include "harness/base/stretches.h"
#include "harness/base/text.h"
#include "harness/model/result.h"
#include "harness/process/declaration.h"

enum { INTAKE_MAX_WINDOWED_PAUSES = 1 << 18, INTAKE_MAX_ITERATIONS = 1 << 20 };

struct span {
    int64_t start_ns, end_ns;
};

/* The time that some spans cover, if they are added by rising start. */
struct span_total {
    int64_t total_ns, end_ns;
};

static inline void span_total_add(struct span_total *total, int64_t start_ns,
                                  int64_t end_ns)
{
    total->total_ns += GREATER(end_ns - GREATER(start_ns, total->end_ns), 0);
    total->end_ns = GREATER(total->end_ns, end_ns);
}

/* In a user's program. One with no duration only counts collections. */
struct collector_event {
    int64_t start_ns, duration_ns; /* By the monotonic clock. */
    int64_t collections, heap_bytes;
    bool is_stall;
};

struct intake {
    struct fork fork;
    struct breakdown *breakdown;       /* For gcbench memory; or NULL. */
    struct allocator_record allocator; /* What the process said of it. */
    struct declaration declaration;
    int64_t start_ns;
    bool detailed; /* Keep the list of pauses and the timeline. */

    size_t most_iterations; /* More than these are a flood. */

    /* Optional: sees every pause as it arrives. */
    void (*on_pause)(void *context, const struct pause *pause);
    void *context;

    /* What has been heard. */
    pid_t pid;
    pid_t tree; /* The keeper of a program's present run; or 0. */
    enum {
        INTAKE_STARTING,
        INTAKE_MEASURING,
        INTAKE_MEASURED
    } part;                   /* Of a program's fork. */
    struct words doubts;      /* "CODE=MESSAGE": warnings for the result. */
    struct words score_units; /* "NAME=UNIT", for each score. */
    int64_t malloc_calls, malloc_bytes; /* At least; counted only in round 0. */
    char *backend, *family, *entries;
    char *libc; /* To preload, since the program is linked to another malloc. */
    char *linked_malloc; /* That one. */
    char *needs_library; /* A malloc whose own functions it calls. */
    char *shared;        /* What a watched run was about to share; or NULL. */
    int64_t datagrams;   /* Not 0 if it opened a socket for those. */
    int64_t temporary;   /* Not 0 if what it shared was a temporary file. */
    char *other_user;    /* A program that was started as another user. */
    char *mailbox;       /* The path to the program's. */
    int64_t served_starts,
        unserved_starts; /* Of programs, with the allocator and without. */
    int64_t
        unreaped; /* Not 0 if the kernel threw away some children's CPU time. */
    int64_t seen_cpu_ns; /* Of a worker, at the driver's last reading. */
    bool sampled, verifying, refused, done;
    bool suspended; /* So its times include a stop, and it is run again. */
    bool damaged;   /* A record was wrong, so the process may as well stop. */
    bool witnessed; /* A command's process has proved its library. */
    int command_status; /* As from wait. */
    int64_t highest_rss_bytes;
    int64_t looks, looks_awake;  /* At a program, and those that found a thread
                                    of it that could run. */
    struct span *turns, *passes; /* Its own turns, and its measured iterations
                                    of one pass; by the monotonic clock. */
    size_t turn_count, pass_count;

    char *linked_collector; /* The backend of one that the program brings. */
    int64_t needs_restart;  /* Not 0 if it wants that collector's tracker. */
    int64_t has_collector, has_lost_pauses; /* Each is 0 or 1. */
    struct collector_event *events;
    size_t event_count;
    int64_t met_exhaustion;   /* Not 0 if an allocation failed. */
    bool printed_exhaustion;  /* That is the cause, if the fork failed. */
    bool ended_by_exhaustion; /* A thread did, whatever the exit status. */

    struct stretches *slow_calls; /* In sample mode; or NULL. */

    struct histogram pause_histogram;
    bool pauses_are_unplaced; /* Their lengths are exact, but not their starts.
                               */
    struct pause *measured_pauses; /* And stalls. */
    size_t measured_pause_count;
    int64_t readings, readings_per_moment;
    int64_t idle_records; /* Since the last one that showed work. */
    int64_t last_pause_end_ns;
};

/* The caller may then set `detailed`, `on_pause` and `context`. */
struct intake *intake_new(void);

void intake_pause(struct intake *intake, const struct pause *pause);

/* A thread waited for memory. That is no pause, but it counts against
 * utilisation. */
void intake_stall(struct intake *intake, const struct pause *stall);

void intake_memory(struct intake *intake, int64_t now_ns, int64_t rss_bytes);

/* Unless it has one with this code already. */
PRINTF_LIKE(3)
void intake_doubt(struct intake *intake, const char *code, const char *format,
                  ...);

void intake_withdraw_doubt(struct intake *intake, const char *code);

/* Unless it has failed already. */
PRINTF_LIKE(3)
void intake_fail(struct intake *intake, enum status status, const char *format,
                 ...);

/* Once the process has ended: works out the pause figures. A fork that lacks a
 * required figure is invalid, and loses its samples, so that the result can
 * still be read back. */
void intake_check(struct intake *intake);

/* The mean time of a pass, counting only its own turns; UNKNOWN if it did not
 * say when they began. */
int64_t intake_time_in_turns_ns(const struct intake *intake);

/* Hands the fork over. */
struct fork intake_take_fork(struct intake *intake);
void intake_free(struct intake *intake);

#endif
