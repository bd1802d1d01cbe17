/* What the driver knows of the copying collector. */
#include <stdlib.h>

#include "allocators/copying/keys.h"
#include "allocators/traits.h"

static const struct param settings[] = {HEAP_KEYS, {0}};

static bool check_settings(const struct words *given, bool has_fixed_heap,
                           struct error *err)
{
    (void)has_fixed_heap;
    const char *heap = words_value(given, HEAP_KEY);
    const char *nursery = words_value(given, "nursery");
    if (heap && nursery &&
        strtoull(nursery, NULL, 10) >= strtoull(heap, NULL, 10))
        return error_set(err, "the nursery is part of the heap, so it must be "
                              "smaller; lower nursery= or raise heap=");
    return true;
}

static const struct heap_tuning tuning = {.alternatives = {HEAP_TUNING}};

static const struct backend backend = {
    .name = "copying",
    .says = "copying",
    .collects = true,
    .moves = true,
    .only_by_name = true,
    .tuning = &tuning,
};

const struct known_allocator allocator_copying = {
    .name = "copying",
    .summary = "a precise semispace collector with a nursery, for one thread",
    .backend = &backend,
    .settings = {SETTINGS_CALLS, .params = settings, .check = check_settings},
};
