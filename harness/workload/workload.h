/* What a workload is, and what the harness gives it. A workload reads no
 * clock, prints nothing and never asks which allocator it is on. */
#ifndef GCBENCH_WORKLOAD_WORKLOAD_H
#define GCBENCH_WORKLOAD_WORKLOAD_H

#include "harness/base/param.h"
#include "harness/base/random.h"
#include "harness/workload/ledger.h"

enum { WORKLOAD_MAX_PARAMS = 12, WORKLOAD_MAX_PHASES = 72 };

struct heap;
struct trace;

/* A named part of a pass. What the workload does not set stays UNKNOWN. */
struct phase {
    const char *name;
    int64_t depth, size_bytes, trees;
    int64_t check; /* A figure that the workload's rules publish. */
    int64_t ops;   /* Taken from the ledger, unless a team shares it. */
};

/* One thread's view of a run. A workload runs as a team of one thread unless
 * it asks for more; --threads=N runs N independent teams. */
struct mutator {
    struct heap *heap;
    const void *config;
    void *state;           /* The team's: zeroed at first, and a root block. */
    struct ledger *ledger; /* The team's, which must take turns at it. */
    const struct trace *trace; /* If the workload replays one. */
    uint64_t seed;             /* The team's. */
    unsigned rank;             /* Within the team, from 0. */

    /* Phases do not nest, and every pass has the same ones in one order. */
    struct phase *(*phase_begin)(struct mutator *self, const char *name);
    void (*phase_end)(struct mutator *self);
};

/* The parameter that every workload with a pace has. */
#define WORKLOAD_RATE "rate"

/* Of one team. */
struct pace {
    uint64_t per_second, requests; /* The latter, in one pass. */
};

struct preset {
    const char *name;
    const char *values; /* "NAME=VALUE ..." */
};

struct workload {
    const char *name;
    const char *summary;
    unsigned revision; /* Rises when old timings stop being comparable. */
    const struct param *params;
    const struct preset *presets; /* Optional; the first is the default. */
    const char *holders[LEDGER_MAX_HOLDERS]; /* Names for the ledger. */
    size_t state_bytes;
    unsigned warmup, iterations; /* Defaults. */

    /* It needs --trace, starts the trace's threads by itself, and has neither
     * `peak_live_bytes` nor `scale`. */
    bool replays_trace;

    /* NULL if it keeps the rules of heap_precise.h. Otherwise, what it is about
     * that a precise collector does not have. */
    const char *why_not_precise;

    /* Optional: refuses values that do not go together. */
    bool (*check)(const void *config, struct error *err);

    /* Of one team, once `passes` passes have run. */
    uint64_t (*peak_live_bytes)(const void *config, uint64_t passes);

    /* Sets the sizes for about `live_bytes`, and the work in proportion. It
     * counts a pointer as 8 bytes, so that every machine does the same work. */
    void (*scale)(void *config, uint64_t live_bytes);

    /* Optional: the number of threads in a team. */
    unsigned (*team_threads)(const void *config);
    bool team_takes_turns; /* One of them runs at a time, so one CPU will do. */

    /* Optional: after the last pass, the harness idles this long, reads the
     * memory kept, purges, and reads it again. */
    uint64_t (*idle_ns)(const void *config);

    /* Optional: `iterate` is then one request, and the harness makes those of a
     * pass arrive evenly. The pass takes as long on any allocator. */
    struct pace (*pace)(const void *config);

    /* One pass of fixed, seeded work, on every thread of the team. It alone
     * is timed; the others run on rank 0 while the rest of the team waits. */
    void (*iterate)(struct mutator *self);

    void (*setup)(struct mutator *self); /* Optional: before the first pass. */
    void (*reset)(struct mutator *self); /* Optional: between passes. */

    /* Checks all that is kept, without allocating. Returns what is damaged,
     * or NULL with a checksum that depends on no address and no timing. */
    const char *(*verify)(struct mutator *self, uint64_t *checksum);

    /* Releases all that is kept. */
    void (*teardown)(struct mutator *self);
};

/* Room for any workload's configuration: a struct of uint64_t members. */
struct workload_config {
    uint64_t values[WORKLOAD_MAX_PARAMS];
};

/* Ends with NULL. */
extern const struct workload *const workload_list[];

/* Ignores letter case; NULL if there is none. */
const struct workload *workload_find(const char *name);

static inline unsigned workload_team_threads(const struct workload *workload,
                                             const void *config)
{
    return workload->team_threads ? workload->team_threads(config) : 1;
}

#endif
