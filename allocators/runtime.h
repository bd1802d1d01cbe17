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
    int64_t process; /* That wrote it. */
    int64_t heap_bytes,
        heap_limit_bytes;  /* Now, and the most that it may be. */
    bool is_out_of_memory; /* That is the cause, if the run then fails. */
    bool met_exhaustion;   /* An allocation failed; the program may go on. */
    bool lost_thread;      /* That ended one of its threads. */
    bool refuses_flags;
    char version[64];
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

    /* The rest is for a backend that serves users' programs. */
    const char *flags_variable; /* Whose flags win over the command line's. */
    const char *home_variable;  /* By which scripts find the runtime. */
    const char *quiet_helper;   /* Preloaded, to keep the output as it was. */

    /* Those that make every process of the runtime append to one log. */
    void (*add_log_flags)(struct words *flags, const struct words *settings,
                          const char *log_path, bool ends_at_exhaustion);
};

/* What one line says, by the runtime's own reader. */
struct log_entry runtime_read_line(const struct runtime_support *runtime,
                                   const char *line);

/* The folder of the runtime that the settings name; NULL if they name none, or
 * it is not there. The caller frees it. */
char *runtime_home(const struct runtime_support *runtime,
                   const struct words *settings);

/* As one value for `flags_variable`; NULL for none. The caller frees it. */
char *runtime_join_flags(const struct words *flags);

/* A fixed heap unless the SPEC gives another: enough for objects with headers,
 * and for a leak to show in a soak. */
uint64_t runtime_default_heap_bytes(const struct runtime_request *request);

/* Refuses an option= that is no flag, or that sizes the heap. */
bool runtime_check_options(const struct words *settings, struct error *err);

/* Adds the value of each option=. */
void runtime_add_options(struct words *flags, const struct words *settings);

#endif
