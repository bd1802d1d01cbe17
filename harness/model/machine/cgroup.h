/* The limits of this process's control groups, in either version. A limit
 * anywhere up the hierarchy applies. `root` is "" but in tests. */
#ifndef GCBENCH_MODEL_MACHINE_CGROUP_H
#define GCBENCH_MODEL_MACHINE_CGROUP_H

#include "harness/base/common.h"

/* UINT64_MAX if there is none. */
uint64_t cgroup_memory_limit_bytes(const char *root);

struct cgroup_quota {
    double cpus;          /* The tightest; NaN if there is none. */
    int64_t throttled_ns; /* So far, by any that has a quota. */
};

struct cgroup_quota cgroup_read_quota(const char *root);

#endif
