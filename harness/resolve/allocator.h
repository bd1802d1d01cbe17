/* An allocator that is ready to be measured: found, and tried in a worker. */
#ifndef GCBENCH_RESOLVE_ALLOCATOR_H
#define GCBENCH_RESOLVE_ALLOCATOR_H

#include "harness/plan/settings.h"
#include "harness/resolve/spec.h"

struct allocator {
    struct spec spec;
    char *worker;  /* The program that runs on it. */
    char *bundled; /* The bundle's libraries, if the worker needs its loader. */
    char *preload; /* For the loader; NULL if the worker has it already. */
    char *prefix;  /* Of its function names; "" for none. */
    char *family;  /* As its own functions show; NULL if they do not. */
    struct words env; /* Its settings, as variables. */
    struct allocator_record record;
};

/* Refuses a SPEC that cannot be honoured. A library that merely crashes or
 * hangs is accepted, since that is a result. NULL on failure. */
struct allocator *allocator_open(const char *spec,
                                 const struct run_settings *settings,
                                 struct error *err);
void allocator_free(struct allocator *allocator);

/* What to do about a known allocator that cannot be opened. */
struct brief allocator_remedy(const struct known_allocator *known);

/* A list that owns its items. */
struct allocators {
    struct allocator **items;
    size_t count;
};

/* Opens each SPEC, where "all" stands for every installed allocator that
 * applies, with or without references. Equal labels are refused. */
bool allocators_open(struct allocators *list, const struct words *specs,
                     const struct run_settings *settings, bool with_reference,
                     struct error *err);
void allocators_release(struct allocators *list);

#endif
