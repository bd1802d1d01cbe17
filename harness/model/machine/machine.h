/* The machine and the build, as recorded in a result. `root` goes before
 * every /proc and /sys path: "" for this machine. What cannot be read is
 * null, never an error. */
#ifndef GCBENCH_MODEL_MACHINE_MACHINE_H
#define GCBENCH_MODEL_MACHINE_MACHINE_H

#include <jansson.h>

#include "harness/base/common.h"

json_t *machine_describe(const char *root);
json_t *machine_describe_build(void);

/* What a new process may use: free memory, within any cgroup's limit and the
 * address space. */
uint64_t machine_available_bytes(const char *root);

/* CPU time that all processes and the hypervisor have used, or UNKNOWN. */
int64_t machine_busy_ns(const char *root);

/* The CPUs that this process may run on. */
int machine_usable_cpus(void);

#endif
