#include "harness/report/charts/palette.h"

#include "allocators/catalog.h"

const char *const palette_shapes[PALETTE_SHAPES] = {
    "M-4.5 0a4.5 4.5 0 0 0 9 0a4.5 4.5 0 0 0-9 0",
    "M-4-4h8v8h-8z",
    "M0-5.5 5.5 4h-11z",
    "M0-5.5 5.5 0 0 5.5-5.5 0z",
    "M0 5.5 5.5-4h-11z",
    "M-1.7-5h3.4v3.3h3.3v3.4h-3.3v3.3h-3.4v-3.3h-3.3v-3.4h3.3z",
    "M-5-5 0-2 5-5 2 0 5 5 0 2-5 5-2 0z",
};

/* Slots are given out in three turns: to the plain allocators, to the first
 * variant of one that is absent, and to the rest. */
enum turn { TURN_PLAIN, TURN_VARIANT, TURN_REST };

/* A known allocator's own slot is its place in the catalog. */
static size_t own_slot(const char *name)
{
    const struct known_allocator *known = catalog_find(name);
    for (size_t slot = 0; slot < PALETTE_COLOURS && catalog[slot]; slot++)
        if (catalog[slot] == known)
            return slot;
    return SIZE_MAX;
}

static size_t choose_slot(const bool *taken, size_t *next_free,
                          const struct allocator_record *allocator,
                          enum turn turn)
{
    if (turn == TURN_REST) {
        while (taken[*next_free])
            ++*next_free;
        return *next_free;
    }
    size_t slot =
        own_slot(turn == TURN_PLAIN ? allocator->label : allocator->name);
    return slot != SIZE_MAX && !taken[slot] ? slot : SIZE_MAX;
}

struct palette palette_of(const struct result *result)
{
    json_t *slots = json_object();
    bool *taken =
        memory_new(result->case_count + PALETTE_COLOURS, sizeof *taken);
    size_t next_free = 0;
    for (enum turn turn = TURN_PLAIN; turn <= TURN_REST; turn++) {
        for (size_t i = 0; i < result->case_count; i++) {
            const struct allocator_record *allocator =
                &result->cases[i].allocator;
            const char *key =
                (result->tuning || result->cases->memory) && allocator->name
                    ? allocator->name
                    : result->cases[i].label;
            if (result->cases[i].curve)
                key = result->cases[i].curve;
            json_t *given = json_object_get(slots, key);
            size_t slot = given
                              ? (size_t)json_integer_value(given)
                              : choose_slot(taken, &next_free, allocator, turn);
            if (slot == SIZE_MAX)
                continue;
            taken[slot] = true;
            json_object_set_new(slots, key, json_integer((json_int_t)slot));
            json_object_set_new(slots, result->cases[i].label,
                                json_integer((json_int_t)slot));
        }
    }
    free(taken);
    return (struct palette){slots};
}

void palette_release(struct palette *palette)
{
    json_decref(palette->slots);
}

struct look palette_look(const struct palette *palette, const char *allocator)
{
    json_t *given = json_object_get(palette->slots, allocator);
    unsigned slot = (unsigned)json_integer_value(given);
    return (struct look){!given, slot % PALETTE_COLOURS, slot % PALETTE_SHAPES,
                         slot >= PALETTE_COLOURS};
}
