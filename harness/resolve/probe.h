/* Tries an allocator in a worker that measures nothing, so that a mistake is
 * refused at once. Each fills in what it learns in `allocator->record`. */
#ifndef GCBENCH_RESOLVE_PROBE_H
#define GCBENCH_RESOLVE_PROBE_H

#include "harness/process/intake.h"
#include "harness/process/process.h"
#include "harness/resolve/launch.h"

/* Whether the library serves under `prefix`, which it then keeps. */
bool probe_library(struct allocator *allocator, const char *prefix,
                   const struct run_settings *settings, struct error *err);

/* The rest is for other probes. */

struct probe {
    struct intake *intake;
    struct process_outcome outcome;
};

/* Releases `launch`. The caller frees `probe->intake`, whatever this returns.
 */
bool probe_run(struct probe *probe, struct launch *launch,
               const struct run_settings *settings, struct error *err);

/* Records the library, its version and its settings, as the probe heard them.
 */
void probe_learn(struct allocator *allocator, const struct intake *intake);

/* Both return false: with the process's own reason, or with how it ended. */
bool probe_refuse_as_told(const struct probe *probe, struct error *err);
bool probe_refuse_with_output(const char *what, const struct probe *probe,
                              struct error *err);

#endif
