/* One line of Android's record_allocs format: "TID: OP POINTER FIELDS". */
#ifndef GCBENCH_TRACE_TRACE_LINE_H
#define GCBENCH_TRACE_TRACE_LINE_H

#include "harness/base/error.h"
#include "harness/workload/trace.h"

/* record keeps the number of a block's process in its address, from this bit
 * up. */
enum { TRACE_PROCESS_SHIFT = 48 };

struct trace_line {
    bool thread_done; /* If so, only `thread` is set. */
    enum trace_op op;
    uint64_t thread, address, old_address, bytes, alignment;
};

/* Fields after those that the operation needs are ignored. */
bool trace_line_parse(struct trace_line *line, const char *text,
                      struct error *err);

#endif
