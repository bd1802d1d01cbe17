/* The allocators that gcbench knows by name. Data only: the driver reads it,
 * and loads none of them. A new malloc replacement is one row. */
#ifndef GCBENCH_ALLOCATORS_CATALOG_H
#define GCBENCH_ALLOCATORS_CATALOG_H

#include "harness/base/param.h"

/* How settings in a SPEC reach the library. */
enum setting_style {
    SETTINGS_NONE,
    SETTINGS_CALLS,     /* The worker calls the library. */
    SETTINGS_JOINED,    /* One variable holds them all. */
    SETTINGS_VARIABLES, /* Each has a variable, its name in upper case. */
};

struct setting_syntax {
    enum setting_style style;
    const char *variable; /* Its name, or what their names start with. */

    /* For SETTINGS_JOINED: what comes before them all, before each, between
     * a name and its value, and between two. */
    const char *preamble, *key_prefix, *assign, *separator;

    /* The names allowed. If NULL the library is asked, and `complaint` is how
     * it starts to say no. */
    const struct param *params;
    const char *complaint;

    /* Optional: a variable that makes it print "option 'NAME': VALUE". */
    const char *listing_variable;
};

struct known_allocator {
    const char *name;
    const char *aliases[2];
    const char *summary;
    const char *backend; /* Names its worker. */
    const char *package; /* Debian's and Ubuntu's. */
    const char *remedy;  /* If it is missing and no package would help. */

    /* To preload: names for the loader to find, or patterns for glob. */
    const char *libraries[4];
    const char *prefix; /* In builds that export no plain malloc. */

    /* Environment variables that it reads start with one of these. */
    const char *variables[3];
    struct setting_syntax settings;

    /* For a malloc, the keys that tune tries. Any that the installed version
     * does not know are passed over. */
    const char *tuning[5];
};

/* How a program of one's own gets the effect of one of bdwgc's keys. */
struct collector_key {
    const char *name;
    const char *usual;        /* The value that changes nothing, if any. */
    const char *variables[2]; /* None if it needs a change of code. */
    const char *call, *caution;
};

/* Up to a row whose name is NULL. */
extern const struct collector_key collector_keys[];

/* Up to a row whose name is NULL. */
extern const struct known_allocator catalog[];

/* The row for a library given by its path. */
extern const struct known_allocator catalog_unknown;

/* By name or alias, ignoring letter case; NULL if there is none. */
const struct known_allocator *catalog_find(const char *name);

/* The allocator that reads a variable, given "NAME=VALUE"; NULL if none. */
const struct known_allocator *catalog_reader_of(const char *assignment);

/* False for those that exist only inside a worker. */
static inline bool catalog_can_serve_others(const struct known_allocator *known)
{
    return strcmp(known->backend, "pool") != 0 &&
           strcmp(known->backend, "musl") != 0;
}

static inline bool catalog_is_collector(const struct known_allocator *known)
{
    return strcmp(known->backend, "bdwgc") == 0;
}

#endif
