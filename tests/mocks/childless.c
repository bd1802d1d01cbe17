/* Preloaded into the driver, it stands for a kernel with no lists of children.
 */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "allocators/proof.h"

int open_unless_children(const char *path, int flags,
                         int mode) __asm__("open64");

int open_unless_children(const char *path, int flags, int mode)
{
    if (strstr(path, "/children")) {
        errno = ENOENT;
        return -1;
    }
    any_function next =
        (union symbol){.address = dlsym(RTLD_NEXT, "open64")}.function;
    return ((int (*)(const char *, int, ...))next)(path, flags, mode);
}
