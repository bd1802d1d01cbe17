/* Holds a fork that has just ended against the session's earlier ones, and
 * against the referee. */
#ifndef GCBENCH_RUN_CHECKS_FORK_CHECKS_H
#define GCBENCH_RUN_CHECKS_FORK_CHECKS_H

#include "harness/run/checks/referee.h"
#include "harness/run/session_case.h"

/* Fails `intake` if it did other work than they did. It is of case `index`, but
 * not yet among its forks. `cases` go with those of `result`. */
void fork_check_work(struct result *result, const struct session_case *cases,
                     size_t index, struct referee *referee,
                     struct intake *intake);

/* Fails a whole fork that has no figure for any metric that is judged. */
void fork_check_figures(const struct criteria *judged, struct intake *intake);

#endif
