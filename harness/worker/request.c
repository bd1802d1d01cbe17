#include "harness/worker/request.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define NUMBER(key, member)                                                    \
    {                                                                          \
        .name = (key), .offset = offsetof(struct request, member)              \
    }

static const struct param numbers[] = {
    NUMBER("teams", teams),
    NUMBER("seed", seed),
    NUMBER("warmup", warmup),
    NUMBER("iterations", iterations),
    NUMBER("warmup-ns", warmup_ns),
    NUMBER("iteration-ns", iteration_ns),
    NUMBER("jitter-bytes", jitter_bytes),
    NUMBER("soak-ns", soak_ns),
    NUMBER("counters", counters),
    {0},
};

static bool apply(struct request *request, const char *name, const char *text)
{
    const struct workload *workload = request->workload;
    uint64_t number = strtoull(text, NULL, 10);
    const struct param *own = param_find(numbers, name);
    const struct param *of_workload =
        workload ? param_find(workload->params, name) : NULL;
    if (own)
        param_set(own, request, number);
    else if (of_workload)
        param_set(of_workload, &request->config, number);
    else if (strcmp(name, "fd") == 0)
        record_open((int)number);
    else if (strcmp(name, "library") == 0)
        request->heap.library = text;
    else if (strcmp(name, "family") == 0)
        request->heap.family = text;
    else if (strcmp(name, "may-misalign") == 0)
        request->heap.may_misalign = number;
    else if (strcmp(name, "prefix") == 0)
        request->heap.prefix = text;
    else if (strcmp(name, "workload") == 0)
        return (request->workload = workload_find(text)) != NULL;
    else if (strcmp(name, "revision") == 0)
        return workload && workload->revision == number;
    else if (strcmp(name, "cold") != 0) /* It adds no warm-up of its own. */
        return strcmp(name, "protocol") == 0 && number == RECORD_PROTOCOL;
    return true;
}

/* Resident from the start, since the driver deducts all of it. */
static const struct trace *map_trace(void)
{
    off_t bytes = lseek(RECORD_TRACE_FD, 0, SEEK_END);
    const void *trace = mmap(NULL, (size_t)bytes, PROT_READ,
                             MAP_SHARED | MAP_POPULATE, RECORD_TRACE_FD, 0);
    if (trace == MAP_FAILED)
        record_fail("oom", "cannot map the trace");
    return trace;
}

void request_parse(struct request *request, char **argv)
{
    *request = (struct request){.heap.prefix = "", .teams = 1};
    if (!argv[1])
        record_fail("refused", "this program is started by gcbench");
    for (argv++; *argv && strcmp(*argv, "--") != 0; argv++) {
        char name[64] = "";
        size_t length = strcspn(*argv, "=");
        memcpy(name, *argv, LESSER(length, sizeof name - 1));
        if (!(*argv)[length] || !apply(request, name, *argv + length + 1))
            record_fail("refused",
                        "the worker does not understand '%s'; build it from "
                        "the driver's source",
                        *argv);
    }
    if (request->workload && request->workload->replays_trace)
        request->trace = map_trace();
    request->heap.settings = *argv ? argv + 1 : argv;
}
