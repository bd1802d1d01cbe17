/*
 * Writes a trace's text, so that the file ends in a whole line whatever
 * happens.
 */
#ifndef GCBENCH_TRACE_TRACE_WRITER_H
#define GCBENCH_TRACE_TRACE_WRITER_H

#include "harness/trace/trace_line.h"

struct trace_writer {
    int fd;
    int failure; /* errno of the write that failed, or 0. */
    char *buffer;
    size_t used_bytes;
    int64_t written_bytes, lines,
        allocations; /* The last two count what was added. */
};

void trace_writer_init(struct trace_writer *writer, int fd);
void trace_writer_add(struct trace_writer *writer,
                      const struct trace_line *line);

/* Writes what is left, and releases the writer. Its figures stay. */
void trace_writer_finish(struct trace_writer *writer);

#endif
