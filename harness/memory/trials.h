/* Tries settings and other mallocs on a program, one fork each and without the
 * tracker, for the least typical RSS. */
#ifndef GCBENCH_MEMORY_TRIALS_H
#define GCBENCH_MEMORY_TRIALS_H

#include "harness/run/rounds.h"

/* A setting is worth having only if it leaves less than this share of RSS. */
#define SETTING_MOST_SHARE 0.95

struct trials {
    struct session *session;
    const struct benchmark *benchmark;
    const struct contender *today;
    const struct breakdown *breakdown; /* Of that one. */
    int64_t limit_ns;                  /* Of the session. */

    struct contenders opened;
    size_t first_case; /* Today's own trial. The others follow it. */
};

/* Tries what is likeliest to act on the cause, and improves on the best of
 * that. False if no trial can be trusted. */
bool trials_run_likeliest(struct trials *trials);

/* Tries each setting of one allocator alone, since its first cost too much. */
void trials_run_gentler(struct trials *trials,
                        const struct known_allocator *known);

/* Tries all that acts on the cause, alone and combined. */
void trials_run_all(struct trials *trials);

/* Tries today's malloc with a thread that trims it, if it has such a call.
 * Returns that trial's case, or 0. */
size_t trials_run_trimmed(struct trials *trials);

/* Whether this RSS is rid of nearly all that today's allocator adds. */
bool trials_is_cure(const struct trials *trials, double rss_bytes);

/* The highest typical RSS of a case's forks; infinity unless it is ok. */
double trials_rss_bytes(const struct bench_case *bench);

#endif
