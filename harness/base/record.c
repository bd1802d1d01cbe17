#include "harness/base/record.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int record_fd = STDERR_FILENO;
static char pending[RECORD_MAX_BYTES];
static size_t pending_bytes;

void record_open(int fd)
{
    record_fd = fd;
}

static void send_lines(const char *lines, size_t bytes)
{
    while (write(record_fd, lines, bytes) < 0)
        if (errno != EINTR)
            _exit(1); /* The driver is gone. */
}

/* Completes the line whose first `used` bytes are set; returns its length. */
static size_t finish_line(char *line, size_t used, const char *format,
                          va_list args)
{
    vsnprintf(line + used, RECORD_MAX_BYTES - used, format, args);
    size_t bytes = strcspn(line, "\n");
    line[bytes] = '\n';
    return bytes + 1;
}

void record_flush(void)
{
    if (pending_bytes > 0)
        send_lines(pending, pending_bytes);
    pending_bytes = 0;
}

void record_add(const char *format, ...)
{
    char line[RECORD_MAX_BYTES];
    va_list args;
    va_start(args, format);
    size_t bytes = finish_line(line, 0, format, args);
    va_end(args);
    if (pending_bytes + bytes > sizeof pending)
        record_flush();
    memcpy(pending + pending_bytes, line, bytes);
    pending_bytes += bytes;
}

void record_fail(const char *status, const char *format, ...)
{
    char line[RECORD_MAX_BYTES];
    int used = snprintf(line, sizeof line, "fail\tstatus=%s\tmessage=", status);
    va_list args;
    va_start(args, format);
    send_lines(line, finish_line(line, (size_t)used, format, args));
    va_end(args);
    _exit(1);
}
