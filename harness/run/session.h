/* A result being measured: its cases, and the forks run so far. */
#ifndef GCBENCH_RUN_SESSION_H
#define GCBENCH_RUN_SESSION_H

#include <gsl/gsl_rng.h>

#include "harness/run/checks/referee.h"
#include "harness/run/conditions.h"
#include "harness/run/session_case.h"

/* How the command line follows a session. Every callback is optional. */
struct session_observer {
    void *context;

    /* Before a fork, and about every 10 ms while it runs. */
    void (*on_progress)(void *context, const struct bench_case *running);
    void (*on_fork)(void *context); /* After one, or an interleaved run. */
    void (*on_pause)(void *context, const struct bench_case *running,
                     const struct pause *pause);
};

/* Lets a command put its findings so far into the result, for as long as it
 * takes to save that. Both callbacks are optional. */
struct partial_save {
    void *context;
    void (*begin)(void *context);
    void (*end)(void *context);
};

struct session {
    const struct lab *lab;
    struct result *result;
    const struct run_settings *settings;
    struct session_observer observer;
    struct partial_save partial_save;
    struct referee referee;
    struct session_case *cases; /* Parallel to the result's. */
    gsl_rng *order;             /* Seeded; for shuffles and coin flips. */
    int64_t start_ns, forks_run;
    struct conditions
        conditions; /* The caller starts them, on a real machine. */

    const struct intake
        *under_way; /* Of the whole fork that is running, if any. */
    bool has_new_checksum;
    bool uneven_rounds; /* Set by a schedule that runs some cases in bursts. */

    /* For the estimate of time left; either may stay 0 for "not known". */
    int64_t forks_planned, time_limit_ns;
    char *still_in; /* Who is still in a race; or NULL. */
};

/* The arguments must outlive it. */
void session_init(struct session *session, const struct lab *lab,
                  struct result *result, const struct run_settings *settings);

/* Adds the warnings that the whole run gives rise to. */
void session_finish(struct session *session);
void session_release(struct session *session);

/* Returns the case's index. The benchmark and contender must outlive the
 * session. */
size_t session_add_case(struct session *session,
                        const struct benchmark *benchmark,
                        const struct contender *contender);

/* Runs one more fork of a case, and returns whether it succeeded. A fork that
 * is interrupted leaves no trace, unless it is a soak's. */
bool session_run_fork(struct session *session, size_t index);

/* Runs a whole fork that is not added to the result. The caller frees it. */
struct intake *session_run_aside(struct session *session, size_t index);

/* One side of a run in turns. */
struct turn_taker {
    size_t index; /* Of its case, which has a whole fork already. */
    int64_t expected_ns;
    struct intake *intake; /* What came of it; the caller frees it. */
};

/* Shuffles `sides`, and runs a fork of each in turns, with every program
 * watched. None is added to the result. False if they could not be started. */
bool session_run_in_turns(struct session *session, struct turn_taker *sides,
                          size_t count, int64_t turn_ns, bool uses_all_cpus);

/* Tells the observer that the result has grown. */
void session_note_work(struct session *session);

/* Moves the fork of `intake` to a case, whose status becomes the fork's. */
void session_keep_fork(struct session *session, size_t index,
                       struct intake *intake, int64_t round);

/* One fork of each case that has not failed, in a seeded random order; NULL
 * `indices` stands for the first `count` cases. False
 * if it was cut short, because the session must end or, with `fail_fast`, a
 * failure. */
bool session_run_round(struct session *session, const size_t *indices,
                       size_t count, int64_t round, bool fail_fast);

int64_t session_elapsed_ns(const struct session *session);

/* It need not end, and has not yet lasted this long. */
bool session_has_time(const struct session *session, int64_t limit_ns);

/* Past the deadline that --max-time sets. */
bool session_is_out_of_time(const struct session *session);

/* That, or interrupted: no more forks will run. */
bool session_must_end(const struct session *session);

#endif
