#include <strings.h>

#include "harness/workload/workload.h"

/* One line for each workload, in the order of reports. */
/* clang-format off */
#define WORKLOADS(X) \
    X(classic) \
    X(binary_trees) \
    X(mutate) \
    X(handoff) \
    X(cache) \
    X(churn) \
    X(growth) \
    X(buffers) \
    X(fragment) \
    X(burst) \
    X(thread_exit) \
    X(sharing) \
    X(zeroed) \
    X(serve) \
    X(replay) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const struct workload workload_##name;
#define ENTRY(name) &workload_##name,

WORKLOADS(DECLARE)

const struct workload *const workload_list[] = {WORKLOADS(ENTRY) NULL};

const struct workload *workload_find(const char *name)
{
    for (size_t i = 0; workload_list[i]; i++)
        if (strcasecmp(workload_list[i]->name, name) == 0)
            return workload_list[i];
    return NULL;
}
