/* Tries settings and other mallocs on a program, one fork each and without the
 * tracker, for the least typical RSS. */
#ifndef GCBENCH_MEMORY_TRIALS_H
#define GCBENCH_MEMORY_TRIALS_H

#include "harness/run/rounds.h"

/* A remedy must leave at most this share of today's RSS. */
#define REMEDY_MOST_SHARE 0.9

struct trials {
    struct session *session;
    const struct benchmark *benchmark;
    const struct contender *today;
    const struct breakdown *breakdown; /* Of that one. */
    int64_t limit_ns;                  /* Of the session. */

    struct contenders opened;
    size_t first_case; /* Today's own trial. The others follow it. */
};

/* Whether enough of the memory is the allocator's doing for any of this to
 * help. */
bool trials_could_help(const struct breakdown *breakdown);

void trials_run(struct trials *trials);

/* The highest typical RSS of a case's forks; infinity unless it is ok. */
double trials_rss_bytes(const struct bench_case *bench);

#endif
