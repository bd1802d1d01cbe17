#include "harness/worker/declare.h"

#include <inttypes.h>

#include "allocators/heap.h"

#ifndef HEAP_KEYS
#define HEAP_KEYS                                                              \
    {                                                                          \
        0                                                                      \
    }
#endif

#ifndef HEAP_TUNING
#define HEAP_TUNING NULL
#endif

void declare_backend(void)
{
    static const struct param keys[] = {HEAP_KEYS, {0}};
    static const char *const tuning[] = {HEAP_TUNING, NULL};
    record_add("traits\tcollects=%d\tmoves=%d", !HEAP_NEEDS_RELEASE,
               HEAP_MOVES);
    for (const struct param *key = keys; key->name; key++)
        record_add("key\tname=%s\ttype=%s\tmin=%" PRIu64 "\tmax=%" PRIu64
                   "\thelp=%s",
                   key->name, param_type_name(key->type), key->min, key->max,
                   key->help);
    for (size_t i = 0; tuning[i]; i++)
        record_add("tuning\tkeys=%s", tuning[i]);
}
