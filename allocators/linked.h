/* Finds a collector that the user's program has linked by itself. For the
 * witness, which runs inside that program. */
#ifndef GCBENCH_ALLOCATORS_LINKED_H
#define GCBENCH_ALLOCATORS_LINKED_H

#include "allocators/proof.h"
#include "harness/base/record.h"

struct linked_collector {
    const char *backend; /* Its backend's name. */
    const char *library; /* As people know it. */
    const char *marker;  /* A function that only this library defines. */
    void (*send_version)(any_function marker);
};

static inline void linked_send_libgc_version(any_function marker)
{
    unsigned version = ((unsigned (*)(void))marker)();
    record_add("fact\tversion=%u.%u.%u", version >> 16, (version >> 8) & 0xff,
               version & 0xff);
}

/* NULL if `backend` names none. */
static inline const struct linked_collector *
linked_collector_of(const char *backend)
{
    static const struct linked_collector all[] = {
        {"bdwgc", "libgc", "GC_get_version", linked_send_libgc_version},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (strcmp(all[i].backend, backend) == 0)
            return &all[i];
    return NULL;
}

#endif
