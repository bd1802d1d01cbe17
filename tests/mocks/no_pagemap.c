/* Not a malloc: it makes the driver see a kernel that has no pagemap. */
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int open64(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    return strstr(path, "pagemap")
               ? -1
               : (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
