/* Which loaded file a function really comes from. Preloading fails quietly in
 * several ways, and the process then runs on libc's malloc. */
#ifndef GCBENCH_ALLOCATORS_PROOF_H
#define GCBENCH_ALLOCATORS_PROOF_H

#include <dlfcn.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/base/common.h"

typedef void (*any_function)(void);

/* ISO C has no cast between data and function pointers; POSIX needs one. */
union symbol {
    void *address;
    any_function function;
};

/* NULL if no loaded file defines it. A miss makes glibc allocate. */
static inline any_function proof_lookup(const char *name)
{
    return (union symbol){.address = dlsym(RTLD_DEFAULT, name)}.function;
}

/* NULL in a static program. */
static inline const char *proof_file_of(any_function function)
{
    Dl_info info;
    if (!function ||
        !dladdr((union symbol){.function = function}.address, &info))
        return NULL;
    return info.dli_fname;
}

/* `library` is a path, or a bare name that the loader searched for. */
static inline bool proof_same_file(const char *file, const char *library)
{
    if (!file)
        return false;
    if (!strchr(library, '/')) {
        const char *slash = strrchr(file, '/');
        return strcmp(slash ? slash + 1 : file, library) == 0;
    }
    struct stat actual, wanted;
    return stat(file, &actual) == 0 && stat(library, &wanted) == 0 &&
           actual.st_dev == wanted.st_dev && actual.st_ino == wanted.st_ino;
}

#endif
