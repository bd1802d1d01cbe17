/* Says what a benchmark's work must come to, by running it on the reference
 * allocator, and holds a worker of the user's to that. For a program, the
 * reference is the system's malloc. */
#ifndef GCBENCH_RUN_CHECKS_REFEREE_H
#define GCBENCH_RUN_CHECKS_REFEREE_H

#include "harness/run/lab.h"

struct ruling {
    const struct benchmark *benchmark;
    const struct program *program; /* NULL for a workload. */
    struct fork fork;              /* Of two passes. */
};

struct referee {
    const struct lab *lab;
    const struct run_settings *settings;
    bool (*keep_going)(void *context);
    void *context;
    struct ruling *rulings;
    size_t ruling_count;
};

/* Runs once for each benchmark. The fork is not ok if the reference could not
 * run it, and lasts until the next call. */
const struct fork *referee_ruling(struct referee *referee,
                                  const struct benchmark *benchmark,
                                  struct program *program);
void referee_release(struct referee *referee);

/* Makes the fork invalid unless its checksum, counts and times can be true. */
void referee_check(const struct fork *ruling, const struct benchmark *benchmark,
                   int64_t startup_ns, struct intake *intake);

/* Makes a program's fork invalid unless it printed what the ruling did. `whose`
 * names the ruling's program. */
void referee_check_output(const struct fork *ruling, const char *whose,
                          struct intake *intake);

/* How long even an interpreter may need for a fork of the benchmark. */
int64_t referee_patience_ns(const struct fork *ruling,
                            const struct benchmark *benchmark);

#endif
