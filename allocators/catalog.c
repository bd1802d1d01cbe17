#include "allocators/catalog.h"

#include <strings.h>

/* One line for each allocator, in the order of reports and of their colours. */
/* clang-format off */
#define ALLOCATORS(X) \
    X(system) \
    X(bdwgc) \
    X(jemalloc) \
    X(mimalloc) \
    X(tcmalloc) \
    X(scudo) \
    X(tbb) \
    X(musl) \
    X(pool) \
    X(copying) \
    X(jvm) \
    X(art) \
    X(worker) \
    X(tlsf) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const struct known_allocator allocator_##name;
#define ENTRY(name) &allocator_##name,

ALLOCATORS(DECLARE)

const struct known_allocator *const catalog[] = {ALLOCATORS(ENTRY) NULL};

const struct known_allocator *catalog_find(const char *name)
{
    for (size_t i = 0; catalog[i]; i++) {
        const struct known_allocator *known = catalog[i];
        if (strcasecmp(known->name, name) == 0)
            return known;
        for (size_t j = 0; j < COUNT_OF(known->aliases); j++)
            if (known->aliases[j] && strcasecmp(known->aliases[j], name) == 0)
                return known;
    }
    return NULL;
}

const struct known_allocator *catalog_reference(void)
{
    return &allocator_pool;
}

const struct backend *catalog_backend_of(const char *name)
{
    for (size_t i = 0; catalog[i]; i++)
        if (text_equal(catalog[i]->name, name))
            return catalog[i]->backend;
    return allocator_by_path.backend;
}

const struct known_allocator *catalog_namespace_of(const char *assignment)
{
    /* The longest match: MALLOC_CONF is jemalloc's, other MALLOC_ glibc's. */
    const struct known_allocator *reader = NULL;
    size_t longest = 0;
    for (size_t i = 0; catalog[i]; i++) {
        for (size_t j = 0; j < COUNT_OF(catalog[i]->variables); j++) {
            const char *start = catalog[i]->variables[j];
            if (start && strlen(start) > longest &&
                text_starts_with(assignment, start)) {
                longest = strlen(start);
                reader = catalog[i];
            }
        }
    }
    return reader;
}

const struct variable *catalog_variable(const struct known_allocator *known,
                                        const char *assignment)
{
    for (const struct variable *row = known->variable_list; row && row->name;
         row++)
        if (text_starts_with(assignment, row->name) &&
            assignment[strlen(row->name)] == '=')
            return row;
    return NULL;
}

const struct known_allocator *catalog_reader_of(const char *assignment)
{
    const struct known_allocator *known = catalog_namespace_of(assignment);
    if (known && known->variable_list && !catalog_variable(known, assignment))
        return NULL;
    return known;
}
