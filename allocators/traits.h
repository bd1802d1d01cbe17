/* What a backend declares about itself and its allocators. The driver asks
 * these tables what an allocator can do, never what it is called, and loads
 * none of them. Each backend's folder fills them in, in traits.c. */
#ifndef GCBENCH_ALLOCATORS_TRAITS_H
#define GCBENCH_ALLOCATORS_TRAITS_H

#include "allocators/keys.h"
#include "allocators/runtime.h"
#include "harness/base/text.h"

/* How the settings of a SPEC reach the library. */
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
    const char *remarks[2]; /* Lines that start so too, but are no complaint,
                               hold one of these. */

    /* Optional: names that start with this keep their letter case. */
    const char *cased_prefix;

    /* Optional: a whole name that the library knows, though it is not one of
     * `params`. */
    const char *unlisted_name;

    /* Optional: the one of `params` that also takes a fraction. */
    const char *fraction_key;

    /* Optional: a variable that makes it print "option 'NAME': VALUE". */
    const char *listing_variable;

    /* Optional: refuses settings that do not go together. Each is NAME=VALUE,
     * with sizes and times as plain numbers. */
    bool (*check)(const struct words *settings, bool has_fixed_heap,
                  struct error *err);
};

/* How a program of the user's gets the effect of settings that a worker makes
 * by calls. */
struct advice {
    struct words variables; /* "NAME=VALUE" */
    struct words flags;     /* For a runtime's command line, in their place. */
    struct words calls;     /* Lines of code, for what no variable does. */
    struct words cautions;
};

/* For a collector that a program links by itself. */
struct program_support {
    const char *library; /* As people know it. */

    /* Optional: text that a program holds if the collector is linked into it
     * statically. */
    const char *marker_text;

    /* Optional: the alternatives that curve compares unless it is given some.
     */
    const char *usual_keys;

    /* Optional: refuses a setting that only a change of code could make. */
    bool (*check)(const struct words *settings, struct error *err);
    void (*add_variables)(struct words *variables,
                          const struct words *settings);
    void (*advise)(struct advice *advice, const struct words *settings);
};

/* What tune tries on a collector, besides sizes for its heap. Each is text to
 * follow a SPEC, such as ":batch=1". */
struct heap_tuning {
    /* The key that sizes the heap without capping it. */
    const char *initial_heap_key;

    /* Optional: those that may help at any size, the likeliest first. */
    void (*list_switches)(struct words *switches, int cpus);

    /* Those that exclude each other, up to a NULL. */
    const char *alternatives[8];

    /* Optional: those that aim at a limit on pauses. */
    void (*list_pause_targets)(struct words *keys, int64_t max_pause_ns);

    /* Other rules for a heap that grows, up to a NULL. */
    const char *growth_rules[3];
};

struct backend {
    const char *name; /* Its workers are worker-NAME and worker-NAME-sample. */
    const char *says; /* The heap_backend_name of those workers. */

    bool collects;        /* It reclaims what is unreachable. */
    bool moves;           /* A block may change its address. */
    bool is_reference;    /* A yardstick: never ranked or recommended. */
    bool takes_library;   /* lib= can replace its library. */
    bool serves_malloc;   /* It calls whichever malloc the process has. */
    bool brings_libc;     /* Its workers are static. */
    bool serves_programs; /* It can serve a program that is not a worker. */

    bool runs_command; /* run= names its worker, which declares the rest. */
    bool only_by_name; /* "all" does not stand for it. */

    /* Optional: a sentence for every report that it appears in. */
    const char *remark;

    /* Optional: while this setting is 1, part of a collection is done inside
     * allocations, where it is reported as no pause. */
    const char *hidden_pause_key;

    const struct program_support *program; /* Optional. */
    const struct heap_tuning *tuning;      /* Optional. */
    const struct runtime_support *runtime; /* Optional. */
};

enum variable_kind {
    VARIABLE_TEXT,
    VARIABLE_NUMBER, /* Digits only. */
    VARIABLE_SIZE,   /* Digits, and at most one of K, M and G. */
    VARIABLE_FLAG,   /* On if it is set at all, whatever its value. */
    VARIABLE_SWITCH /* On if its first letter is T or Y, or it starts with 1. */
};

struct variable {
    const char *name;
    enum variable_kind kind;
};

/* What a setting can lessen. */
enum { ACTS_ON_TIME = 1, ACTS_ON_IDLE = 2, ACTS_ON_HOLES = 4 };

/* Rows that set the same key exclude each other. */
struct tunable {
    const char
        *keys; /* To follow a SPEC. Several, if they act only together. */
    unsigned acts_on;
};

/* A setting that only some versions read, though the others say nothing of it.
 */
struct setting_span {
    const char *key;
    uint64_t above; /* If not 0, the row is only about greater values. */
    const char *since, *until; /* The first that does and does not; or NULL. */
};

struct known_allocator {
    const char *name;
    const char *aliases[2];
    const char *summary;
    const char *remark; /* Optional, as a backend's; unless lib= is given. */
    const struct backend *backend;
    const char *package; /* Debian's, if it has `libraries`. */
    const char *remedy;  /* If its worker is missing; by default, make. */
    bool is_libc;        /* The C library's own, and so never missing. */

    /* To preload: names for the loader to find, or patterns for glob. */
    const char *libraries[4];
    const char *prefix; /* In builds that export no plain malloc. */

    /* Environment variables that it reads start with one of these. */
    const char *variables[3];

    /* Optional, for a library that ignores what it does not understand: all
     * that it reads, up to a row with no name. */
    const struct variable *variable_list;

    struct setting_syntax settings;
    struct setting_span spans[3];

    /* Optional: what tune and memory try, the likeliest first, up to a row with
     * no keys. Any that the installed version does not know are passed over. */
    const struct tunable *tunables;

    /* Optional: the call by which a program has it give idle pages back, as the
     * helper trimmer.so or trimmer-BACKEND.so makes it. */
    const char *trim_call;

    /* Optional: refuses a library that is not what was asked for. `family` is
     * what the library's own functions show it to be, or NULL. */
    bool (*check_family)(const struct known_allocator *known,
                         const char *typed_name, bool has_settings,
                         const char *family, struct error *err);
};

#endif
