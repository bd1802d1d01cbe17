/* One line on standard error that rewrites itself, on a terminal only. */
#ifndef GCBENCH_CLI_PROGRESS_H
#define GCBENCH_CLI_PROGRESS_H

#include "harness/run/session.h"

struct progress {
    bool enabled, visible;
    int64_t next_draw_ns;
};

void progress_init(struct progress *progress, bool quiet);

/* Whether it is time to draw again. Drawing is rare, because a busy terminal
 * takes a CPU from the worker. */
bool progress_is_due(struct progress *progress);

/* What is running, and the time left. The caller frees it. */
char *progress_describe(const struct session *session,
                        const struct bench_case *running);
void progress_draw(struct progress *progress, const char *line);

/* Before anything else is printed. */
void progress_clear(struct progress *progress);

#endif
