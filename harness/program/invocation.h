/* The launcher's command line, for a program on one allocator. */
#ifndef GCBENCH_PROGRAM_INVOCATION_H
#define GCBENCH_PROGRAM_INVOCATION_H

#include "harness/run/runner.h"

/* The program only says which library serves it, and ends before its main. */
void invocation_probe(struct launch *launch,
                      const struct measurement *measurement);

/* A helper library that sees every allocation. */
struct hooks {
    const char *library;  /* NULL for none. */
    int ring_fd;          /* The recorder's; otherwise 0. */
    const char *log_path; /* For a runtime to log to. */
};

void invocation_measure(struct launch *launch,
                        const struct measurement *measurement,
                        struct hooks hooks);

/* Whether that fork counts the program's first calls to malloc. */
bool invocation_counts_calls(const struct measurement *measurement);

/* A server's takes seconds to settle, so its later forks are only timed. */
bool invocation_reads_typical_rss(const struct measurement *measurement);

#endif
