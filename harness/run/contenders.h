/* A contender is what a comparison is between: an allocator and, if any, the
 * program that it serves. */
#ifndef GCBENCH_RUN_CONTENDERS_H
#define GCBENCH_RUN_CONTENDERS_H

#include "harness/plan/program.h"
#include "harness/plan/settings.h"
#include "harness/resolve/allocator.h"

struct contender {
    char *label;
    struct allocator *allocator; /* Found, and accepted by the runner. */
    struct program *program;     /* NULL for a worker. Not owned. */
    bool
        is_trimmed; /* A thread is added to the program, to call malloc_trim. */
};

/* NULL if the SPEC is refused. */
struct contender *contender_open(const char *spec, struct program *program,
                                 const struct run_settings *settings,
                                 struct error *err);
void contender_free(struct contender *contender);

/* The SPEC of the malloc that the program is linked to. It also fills in the
 * program's `linked_malloc`. NULL if that cannot be told, as for a static
 * program. The caller frees it. */
char *contender_own_spec(struct program *program,
                         const struct run_settings *settings);

/* The collector that it is known to bring, once that SPEC has been sought; or
 * NULL. */
const struct known_allocator *
contender_collector_of(const struct program *program);

/* The SPEC of what it uses today, in the user's own environment; NULL if that
 * is not known. The caller frees it. */
char *contender_today_spec(struct program *program,
                           const struct run_settings *settings,
                           struct error *err);

/* Fills in the case's `in_use`, and its allocator's `environment`. */
void contender_describe_use(const struct contender *contender,
                            struct bench_case *bench);

static inline const struct spec *
contender_spec(const struct contender *contender)
{
    return &contender->allocator->spec;
}

/* A list that owns its items. */
struct contenders {
    struct contender **items;
    size_t count;
};

/* Opens each SPEC, where "all" stands for every installed allocator that
 * applies, with or without references. With no SPEC, the program keeps its own
 * malloc. Equal labels are refused. */
bool contenders_open(struct contenders *list, const struct words *specs,
                     struct program *program,
                     const struct run_settings *settings, bool with_reference,
                     struct error *err);

/* Moves those of one program to `list`, and names them for that program if it
 * has a label. */
void contenders_take(struct contenders *list, struct contenders *of_program);
void contenders_release(struct contenders *list);

#endif
