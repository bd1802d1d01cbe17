#include "harness/preload/testimony.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/record.h"

static char pipe_path[64];

bool testimony_open(void)
{
    const char *path = getenv(RECORD_PIPE_VARIABLE);
    snprintf(pipe_path, sizeof pipe_path, "%s", path ? path : "");
    return path != NULL;
}

void testimony_give(const char *format, ...)
{
    int saved_errno = errno;
    char line[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    size_t length = strcspn(line, "\n");
    line[length] = '\n';

    /* For reading too, so that the program meets no SIGPIPE. */
    int fd = open(pipe_path, O_RDWR | O_CLOEXEC);
    while (fd >= 0 && write(fd, line, length + 1) < 0 && errno == EINTR)
        continue;
    if (fd >= 0)
        close(fd);
    errno = saved_errno;
}
