/* Compiles a trace's text, once, for every fork to map. */
#ifndef GCBENCH_TRACE_TRACE_FILE_H
#define GCBENCH_TRACE_TRACE_FILE_H

#include <stdio.h>

#include "harness/model/result.h"
#include "harness/workload/trace.h"

#define TRACE_MAX_EVENTS 200000000

struct compiled_trace {
    int fd; /* In memory, laid out as trace.h says; the caller closes it. */
    struct trace header;
    struct trace_record record;
    uint64_t digest; /* Of its events, however the file spells them. */
};

/* An error names the line. */
bool trace_compile(struct compiled_trace *trace, FILE *file, struct error *err);
bool trace_load(struct compiled_trace *trace, const char *path,
                struct error *err);

#endif
