/*
 * The process that runs a job. It is outside the group that the driver kills,
 * and outlives it just long enough to end everything that the job started.
 */
#ifndef GCBENCH_LAUNCHER_GUARD_H
#define GCBENCH_LAUNCHER_GUARD_H

#include "harness/launcher/capture.h"
#include "harness/launcher/keeper.h"

/* A child of the guard, and what it has printed. */
struct child {
    pid_t pid; /* 0 if there is none. */
    bool has_ended;
    int status;              /* As from wait. */
    struct capture *capture; /* May be NULL. */
};

struct guard {
    const struct job *job;
    struct scores scores;
    int signal_fd;
    bool is_told_to_end;
    bool is_orphaned; /* The launcher has been killed, or the watch has ended
                         the run. */
    enum { CONCLUDED, OWES_CONCLUSION, CONCLUDING } duty;
    struct child program; /* Its keeper, in fact. */
    struct child shell;
};

void guard_init(struct guard *guard, const struct job *job);

/* Takes in whatever happens first, waiting for at most `most_ns`. */
void guard_attend(struct guard *guard, int64_t most_ns);

/* Starts a line for the shell, on the system's malloc, as `guard->shell`. */
void guard_start_shell(struct guard *guard, const char *line,
                       struct capture *capture);

/* Kills that, if it still runs, with its process group. */
void guard_end_shell(struct guard *guard);

/* These run the job's steps, and fail the fork unless one exits with 0. Once
 * the first has begun, the second is run however the fork ends, unless it
 * is watched. */
void guard_prepare(struct guard *guard);
void guard_conclude(struct guard *guard);

/* Asks the program to end, and kills it if it has not within five seconds. */
void guard_stop_program(struct guard *guard);

/* Fails the fork with `cause` and the end of `output`, and then cleans up as
 * after any run. */
_Noreturn void guard_fail(struct guard *guard, const char *status,
                          const char *cause, const struct capture *output);

/* "exited with status 1", or the like. It lasts until the next call. */
const char *guard_describe_status(int status);

#endif
