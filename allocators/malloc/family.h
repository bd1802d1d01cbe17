/* What the well-known mallocs offer beyond malloc and free. A family is told
 * by the functions that the serving file defines, whatever its name. */
#ifndef GCBENCH_ALLOCATORS_MALLOC_FAMILY_H
#define GCBENCH_ALLOCATORS_MALLOC_FAMILY_H

#include "allocators/proof.h"

struct malloc_family {
    const char *name;
    const char *marker; /* A function that only this family defines. */

    /* Each is optional. */
    void (*describe)(char **settings);
    void (*purge)(void);
    int64_t (*size_bytes)(void);
    void (*prepare)(void);
};

/* NULL for a library of no known family. Looking for the wrong one allocates,
 * so a `name` that is not NULL limits the search. The first call must not race
 * with another. */
const struct malloc_family *malloc_family_of(const char *file,
                                             const char *name);

/* Comes before any work. `name` is the family that a probe found, or NULL. */
void malloc_family_prepare(const char *name);

#endif
