/* An allocator that is ready to be measured: found, and tried in a worker. */
#ifndef GCBENCH_RESOLVE_ALLOCATOR_H
#define GCBENCH_RESOLVE_ALLOCATOR_H

#include "harness/model/result.h"
#include "harness/resolve/spec.h"

struct allocator {
    struct spec spec;
    char *worker;  /* The program that runs on it. */
    char *bundled; /* The bundle's libraries, if the worker needs its loader. */
    char *preload; /* For the loader; NULL if the worker has it already. */
    char *prefix;  /* Of its function names; "" for none. */
    char *family;  /* As its own functions show; NULL if they do not. */
    struct words env;    /* Its settings, as variables. */
    struct words doubts; /* Warnings for any run that it takes part in. */
    struct allocator_record record;
};

void allocator_free(struct allocator *allocator);

#endif
