/* Which loaded file holds an address. On glibc 2.35 and later it takes no lock.
 */
#ifndef GCBENCH_PRELOAD_FIND_OBJECT_H
#define GCBENCH_PRELOAD_FIND_OBJECT_H

#include <link.h>

#include "harness/base/common.h"

/* glibc's struct dl_find_object, with room for any architecture's. */
struct found_object {
    unsigned long long flags;
    void *map_start, *map_end;
    const struct link_map
        *link_map; /* Only l_addr and l_name can be relied on. */
    void *eh_frame;
    unsigned long long reserved[10];
};

/* 0 if one does. */
int find_object(void *address,
                struct found_object *found) __asm__("_dl_find_object");

/* Tells loaded files apart: the address of its name; NULL if none holds it. */
static inline const char *find_object_name(const void *address)
{
    struct found_object found;
    return find_object((void *)address, &found) == 0 ? found.link_map->l_name
                                                     : NULL;
}

#endif
