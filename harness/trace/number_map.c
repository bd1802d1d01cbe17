#include "harness/trace/number_map.h"

#include <stdlib.h>

static struct number_entry *find(const struct number_map *map, uint64_t key)
{
    size_t at = (size_t)random_scramble(key) & (map->capacity - 1);
    while (map->entries[at].used && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

uint32_t *number_map_at(struct number_map *map, uint64_t key)
{
    if (2 * map->count >= map->capacity) {
        struct number_map old = *map;
        map->capacity = GREATER(2 * old.capacity, 64);
        map->entries = memory_new(map->capacity, sizeof *map->entries);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].used)
                *find(map, old.entries[i].key) = old.entries[i];
        free(old.entries);
    }
    struct number_entry *entry = find(map, key);
    map->count += !entry->used;
    entry->used = true;
    entry->key = key;
    return &entry->value;
}
