/* The allocators that gcbench knows by name. */
#ifndef GCBENCH_ALLOCATORS_CATALOG_H
#define GCBENCH_ALLOCATORS_CATALOG_H

#include "allocators/traits.h"

/* Ends with NULL. */
extern const struct known_allocator *const catalog[];

/* Stands for a malloc library that is given by its path. */
extern const struct known_allocator allocator_by_path;

/* By name or alias, ignoring letter case; NULL if there is none. */
const struct known_allocator *catalog_find(const char *name);

/* The allocator that is only a yardstick. */
const struct known_allocator *catalog_reference(void);

/* The backend of an allocator, by the name that a result gives it. */
const struct backend *catalog_backend_of(const char *name)
    __attribute__((returns_nonnull));

/* The allocator that reads a variable, given "NAME=VALUE"; NULL if none. */
const struct known_allocator *catalog_reader_of(const char *assignment);

/* The allocator whose variables start as this one does, whether or not it reads
 * this one. */
const struct known_allocator *catalog_namespace_of(const char *assignment);

/* Its row of `variable_list`, or NULL. */
const struct variable *catalog_variable(const struct known_allocator *known,
                                        const char *assignment);

#endif
