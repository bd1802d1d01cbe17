#include "harness/trace/trace_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/memory.h"

enum { BUFFER_BYTES = 1 << 18, LONGEST_LINE_BYTES = 128 };

void trace_writer_init(struct trace_writer *writer, int fd)
{
    *writer = (struct trace_writer){fd, .buffer = memory_new(BUFFER_BYTES, 1)};
}

static void flush(struct trace_writer *writer)
{
    size_t done = 0;
    while (!writer->failure && done < writer->used_bytes) {
        ssize_t written =
            write(writer->fd, writer->buffer + done, writer->used_bytes - done);
        if (written < 0 && errno != EINTR)
            writer->failure = errno;
        done += (size_t)GREATER(written, 0);
    }
    const char *last_newline = memrchr(writer->buffer, '\n', done);
    size_t whole_bytes =
        last_newline ? (size_t)(last_newline + 1 - writer->buffer) : 0;
    writer->written_bytes += (int64_t)whole_bytes;
    if (whole_bytes < done && ftruncate(writer->fd, writer->written_bytes) != 0)
        errno = writer->failure; /* A pipe keeps its half line. */
    writer->used_bytes = 0;
}

/* printf would take longer than the program does to allocate. */
static ALWAYS_INLINE char *put_number(char *at, const char *lead,
                                      uint64_t value, unsigned base)
{
    char digits[20], *first = digits + sizeof digits;
    do {
        *--first = "0123456789abcdef"[value % base];
        value /= base;
    } while (value > 0);
    return mempcpy(stpcpy(at, lead), first,
                   (size_t)(digits + sizeof digits - first));
}

void trace_writer_add(struct trace_writer *writer,
                      const struct trace_line *line)
{
    static const char *const leads[] = {[TRACE_MALLOC] = ": malloc 0x",
                                        [TRACE_CALLOC] = ": calloc 0x",
                                        [TRACE_MEMALIGN] = ": memalign 0x",
                                        [TRACE_REALLOC] = ": realloc 0x",
                                        [TRACE_FREE] = ": free 0x"};
    if (writer->used_bytes + LONGEST_LINE_BYTES > BUFFER_BYTES)
        flush(writer);
    char *at =
        put_number(writer->buffer + writer->used_bytes, "", line->thread, 10);
    at =
        put_number(at, line->thread_done ? ": thread_done 0x" : leads[line->op],
                   line->address, 16);
    if (!line->thread_done && line->op != TRACE_FREE) {
        if (line->op == TRACE_CALLOC)
            at = stpcpy(at, " 1");
        if (line->op == TRACE_MEMALIGN)
            at = put_number(at, " ", line->alignment, 10);
        if (line->op == TRACE_REALLOC)
            at = put_number(at, " 0x", line->old_address, 16);
        at = put_number(at, " ", line->bytes, 10);
        writer->allocations += line->address != 0;
    }
    *at++ = '\n';
    writer->used_bytes = (size_t)(at - writer->buffer);
    writer->lines++;
}

void trace_writer_finish(struct trace_writer *writer)
{
    flush(writer);
    free(writer->buffer);
    writer->buffer = NULL;
}
