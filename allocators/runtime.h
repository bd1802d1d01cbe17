/* What a backend declares if its worker runs in a language's runtime. */
#ifndef GCBENCH_ALLOCATORS_RUNTIME_H
#define GCBENCH_ALLOCATORS_RUNTIME_H

#include "harness/base/error.h"
#include "harness/base/text.h"

#define RUNTIME_REMARK                                                         \
    "A runtime is measured once its JIT has settled. To warm the others up "   \
    "too, give --warmup."

struct runtime_request {
    const struct words *settings; /* With heap= only if the SPEC has it. */
    uint64_t live_bytes;          /* 0 if it will only describe itself. */
    int64_t available_bytes;
    bool soaks;
};

/* What one line of the runtime's log says. Times are UNKNOWN if it has none. */
struct log_entry {
    int64_t at_ns;         /* When it was written, on CLOCK_MONOTONIC. */
    int64_t collection_id; /* Rises with each collection, which may have many
                              lines. */
    bool
        ends_collection; /* For a log that has one line for each, and no ids. */
    int64_t pauses_ns[4]; /* That ended last. */
    size_t pause_count;
    int64_t stall_ns;
    bool is_out_of_memory;
    char collector[64]; /* Its name, if the line has that. */
};

struct runtime_support {
    const char *code_file; /* Among gcbench's helpers. */

    const char *if_absent; /* The remedy, if `program` cannot be started. */

    /* Variables that would add to its flags, and are cleared. */
    const char *inherited[3];

    /* The caller frees it. */
    char *(*program)(const struct words *settings);

    /* Those that give a user's own program the same collector and heap. */
    void (*add_flags)(struct words *flags,
                      const struct runtime_request *request);

    /* Those that only serve the measurement. */
    void (*add_own_flags)(struct words *flags,
                          const struct runtime_request *request);

    /* `entry` starts out saying nothing. */
    void (*read_log)(const char *line, struct log_entry *entry);
    bool (*logs_stalls)(const struct words *settings);
};

/* A fixed heap unless the SPEC gives another: enough for objects with headers,
 * and for a leak to show in a soak. */
uint64_t runtime_default_heap_bytes(const struct runtime_request *request);

/* Refuses an option= that is no flag, or that sizes the heap. */
bool runtime_check_options(const struct words *settings, struct error *err);

/* Adds the value of each option=. */
void runtime_add_options(struct words *flags, const struct words *settings);

#endif
