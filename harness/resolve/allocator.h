/* An allocator that is ready to be measured: found, and tried in a worker. */
#ifndef GCBENCH_RESOLVE_ALLOCATOR_H
#define GCBENCH_RESOLVE_ALLOCATOR_H

#include "harness/base/fingerprint.h"
#include "harness/model/result.h"
#include "harness/process/declaration.h"
#include "harness/resolve/spec.h"

struct relied_file {
    char *path;
    struct stamp stamp;
};

/* The tables that a backend in the tree has in its traits.c. */
struct declared_traits {
    struct declaration heard; /* Owns their text. */
    struct known_allocator known;
    struct backend backend;
    struct heap_tuning tuning;
    struct tunable tunables[8];
    struct param *keys;
};

struct allocator {
    struct spec spec;
    char *worker;         /* The program that runs on it. */
    struct words command; /* What starts that, if it is not one of ours. */
    struct declared_traits
        declared;       /* By such a worker; `spec` points into it. */
    int64_t startup_ns; /* That it took to describe itself. */
    char *misbehaviour; /* Why it declared nothing; or NULL. */
    char *bundled; /* The bundle's libraries, if the worker needs its loader. */
    char *preload; /* For the loader; NULL if the worker has it already. */
    char *prefix;  /* Of its function names; "" for none. */
    char *forwarder; /* To preload before it, so that it serves plain names. */
    char *family;    /* As its own functions show; NULL if they do not. */
    char *libc_preload; /* As in struct program, if the probe found that
                           out. */
    char *
        displaced; /* The malloc that the program is linked to, in that case. */
    char *companions; /* A bundle's libraries that it needs, and the board
                         lacks. */
    char *entries;    /* Names its own ways in, as allocators/linked.h does; or
                         NULL. */
    char *programs_collector; /* As in struct program, if the probe found it. */
    bool is_in_program;       /* Linked statically into the user's. */
    struct words env;         /* Its settings, as variables. */
    struct relied_file *files; /* As they were when it was tried. */
    size_t file_count;
    struct words doubts; /* Warnings for any run that it takes part in. */
    struct allocator_record record;
};

/* Its worker is not one of gcbench's own, and so its word is not taken. */
static inline bool allocator_is_foreign(const struct allocator *allocator)
{
    return allocator->spec.worker || allocator->command.count > 0;
}

void allocator_free(struct allocator *allocator);

/* Notes a file that must stay as it is while the allocator is measured. `path`
 * may be NULL. */
void allocator_rely_on(struct allocator *allocator, const char *path);

/* One that has been changed or removed since, or NULL. */
const struct relied_file *
allocator_changed_file(const struct allocator *allocator);

#endif
