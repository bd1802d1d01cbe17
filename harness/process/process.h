/* Runs measured processes to their end, each in a process group of its own that
 * dies with the driver, however the driver dies. */
#ifndef GCBENCH_PROCESS_PROCESS_H
#define GCBENCH_PROCESS_PROCESS_H

#include "harness/base/error.h"
#include "harness/process/request.h"

/* False only if the process could not be started. */
bool process_run(const struct process_request *request,
                 struct process_outcome *outcome, struct error *err);

/* Runs up to MOST_IN_TURNS, of which only one is running at any moment.
 * `requests[0]` starts, and each turn goes to the one that is least far through
 * its expected time, so that all end together. If one exits with a status other
 * than 0, the rest are abandoned. `outcomes` must be zeroed. */
bool process_run_in_turns(const struct process_request *requests,
                          struct process_outcome *outcomes, size_t count,
                          struct error *err);

/* How a process ended, and the last lines of its output, as one line. The
 * caller frees it. */
char *process_describe_end(int wait_status, const char *output);

#endif
