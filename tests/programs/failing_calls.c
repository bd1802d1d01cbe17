/* Exits 0 if calls that must fail do so as C and C++ say. It needs the library
 * of failing_new.cpp, as plugin.so in its run path. */
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

static volatile size_t too_many_bytes = SIZE_MAX / 2;
static void *volatile last;

int main(void)
{
    void *block = NULL;
    last = malloc(9);
    last = realloc(last, too_many_bytes);
    if (last)
        return 1;
    last = calloc(too_many_bytes, 4);
    if (last || errno != ENOMEM || posix_memalign(&block, 3, 8) != EINVAL)
        return 1;
    int (*new_fails_well)(size_t);
    *(void **)&new_fails_well =
        dlsym(dlopen("plugin.so", RTLD_NOW), "new_fails_well");
    return !new_fails_well(too_many_bytes);
}
