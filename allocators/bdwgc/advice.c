#include "allocators/bdwgc/advice.h"

#include <stdlib.h>

struct key {
    const char *name;
    const char *usual;        /* The value that changes nothing, if any. */
    const char *variables[2]; /* None if it needs a change of code. */
    const char *call, *caution;
    bool in_ms; /* Its variable takes whole milliseconds. */
};

static const struct key keys[] = {
    {"heap", NULL, {"GC_INITIAL_HEAP_SIZE", "GC_MAXIMUM_HEAP_SIZE"}},
    {"initial-heap", NULL, {"GC_INITIAL_HEAP_SIZE"}},
    {"max-heap", NULL, {"GC_MAXIMUM_HEAP_SIZE"}},
    {"free-space-divisor", NULL, {"GC_FREE_SPACE_DIVISOR"}},
    {"markers",
     NULL,
     {"GC_MARKERS"},
     "GC_start_mark_threads(); /* if it starts no thread itself */"},
    {"incremental",
     "0",
     {"GC_ENABLE_INCREMENTAL"},
     .caution = "not safe for every program: where it works by mprotect, a "
                "system call that writes to a scanned block fails."},
    {"pause-target", NULL, {"GC_PAUSE_TIME_TARGET"}, .in_ms = true},
    {"interior-pointers", "1",
     .call = "GC_set_all_interior_pointers(0); /* before GC_INIT */",
     .caution = "not safe for every program: each live block needs a pointer "
                "to its first byte."},
    {"batch", "0",
     .call =
         "GC_malloc_many(size); /* hand out its list, one for each thread */"},
    {0},
};

/* NULL unless the key is set, to something other than its usual value. */
static const char *changed_value(const struct key *key,
                                 const struct words *settings)
{
    const char *value = words_value(settings, key->name);
    return text_equal(value, key->usual) ? NULL : value;
}

static bool check(const struct words *settings, struct error *err)
{
    for (const struct key *key = keys; key->name; key++)
        if (changed_value(key, settings) && !key->variables[0])
            return error_set(
                err,
                "%s needs a change of code, and cannot be set from outside: %s",
                key->name, key->call);
    return true;
}

/* An incremental libgc puts a few spare pages into its heap before it makes the
 * initial one, and exits if the two together pass the maximum. */
static void leave_room_to_start(struct words *variables)
{
    const char *initial = words_value(variables, "GC_INITIAL_HEAP_SIZE");
    const char *most = words_value(variables, "GC_MAXIMUM_HEAP_SIZE");
    if (!initial || !most || !words_value(variables, "GC_ENABLE_INCREMENTAL"))
        return;
    unsigned long long room_bytes = strtoull(most, NULL, 10) - 128 * KIB;
    if (strtoull(initial, NULL, 10) > room_bytes)
        words_set(variables,
                  brief_format("GC_INITIAL_HEAP_SIZE=%llu", room_bytes).text);
}

static void add_variables(struct words *variables, const struct words *settings)
{
    for (const struct key *key = keys; key->name; key++) {
        /* A switch's variable turns it on by being set at all. */
        const char *value = changed_value(key, settings);
        if (!value)
            continue;
        unsigned long long number = strtoull(value, NULL, 10);
        if (key->in_ms)
            number = GREATER(number / MS_NS, 1);
        for (size_t i = 0; i < COUNT_OF(key->variables); i++)
            if (key->variables[i])
                words_add(variables, "%s=%llu", key->variables[i], number);
    }
    leave_room_to_start(variables);
}

static void advise(struct advice *advice, const struct words *settings)
{
    add_variables(&advice->variables, settings);
    for (const struct key *key = keys; key->name; key++) {
        bool is_one_marker = text_equal(key->name, "markers") &&
                             text_equal(changed_value(key, settings), "1");
        if (!changed_value(key, settings) || is_one_marker)
            continue;
        if (key->call)
            words_add(&advice->calls, "%s", key->call);
        if (key->caution)
            words_add(&advice->cautions, "%s: %s", key->name, key->caution);
    }
}

const struct program_support bdwgc_program_support = {
    .library = "libgc",
    .marker_text = "GC_INITIAL_HEAP_SIZE",
    .check = check,
    .add_variables = add_variables,
    .advise = advise};
