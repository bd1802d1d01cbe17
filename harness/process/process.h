/* Runs measured processes to their end, each in a process group of its own that
 * dies with the driver, however the driver dies. */
#ifndef GCBENCH_PROCESS_PROCESS_H
#define GCBENCH_PROCESS_PROCESS_H

#include "harness/base/error.h"
#include "harness/process/request.h"

/* False only if the process could not be started. */
bool process_run(const struct process_request *request,
                 struct process_outcome *outcome, struct error *err);

/* Runs two, of which only one is running at any moment; `requests[0]` starts.
 * Once one has exited with 0, the other runs on alone. */
bool process_run_in_turns(const struct process_request requests[2],
                          struct process_outcome outcomes[2],
                          struct error *err);

/* How a process ended, and the last lines of its output, as one line. The
 * caller frees it. */
char *process_describe_end(int wait_status, const char *output);

#endif
