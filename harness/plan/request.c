#include "harness/plan/request.h"

#include <string.h>

const struct axis *plan_request_axis(const struct plan_request *request,
                                     const char *name)
{
    for (size_t i = 0; i < request->axis_count; i++)
        if (strcmp(request->axes[i].name, name) == 0)
            return &request->axes[i];
    return NULL;
}

void plan_request_set(struct plan_request *request, const char *name,
                      const char *list)
{
    struct axis *axis = (struct axis *)plan_request_axis(request, name);
    if (!axis)
        axis = APPEND(request->axes, request->axis_count);
    axis->name = name;
    words_free(&axis->values);
    words_split(&axis->values, list, ",");
}

const struct workload *plan_request_paced(const struct plan_request *request)
{
    for (size_t i = 0; i < request->workloads.count; i++) {
        const struct workload *named =
            workload_find(request->workloads.items[i]);
        if (named && named->pace)
            return named;
    }
    return NULL;
}

void plan_request_release(struct plan_request *request)
{
    for (size_t i = 0; i < request->axis_count; i++)
        words_free(&request->axes[i].values);
    free(request->axes);
    for (size_t i = 0; i < request->program_count; i++)
        program_release(&request->programs[i]);
    free(request->programs);
    words_free(&request->workloads);
}
