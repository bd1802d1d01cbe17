/* The cold half of the heap interface. A backend defines its name, heap_init,
 * backend_attach and backend_detach. The rest have defaults. */
#ifndef GCBENCH_ALLOCATORS_HEAP_CONTROL_H
#define GCBENCH_ALLOCATORS_HEAP_CONTROL_H

#include <stdlib.h>
#include <string.h>

#include "harness/base/record.h"

struct heap; /* One thread's handle; never shared between threads. */

/* A stretch of time for which a collector held up its mutators. */
struct heap_pause {
    int64_t start_ns, end_ns;
    int64_t collection; /* The number finished since heap_init. */
    int64_t heap_bytes;
};

struct heap_options {
    const char *library; /* The file that must serve; NULL for the default. */
    const char *prefix;  /* Of the library's function names; never NULL. */
    const char *family;  /* As a probe found it; NULL: find out. */
    char **settings;   /* "NAME=VALUE", up to a NULL; checked by the driver. */
    bool may_misalign; /* That is being checked elsewhere. */
    bool threaded;     /* A second thread will attach. */
    uint64_t live_bytes; /* The workload's peak; 0 if none will run. */

    /* Runs under the collector's lock, so it must not use the heap. */
    void (*on_pause)(const struct heap_pause *pause);
};

/* A key of the SPEC, as a plain number; UNKNOWN if it was not given. */
static inline int64_t heap_setting(const struct heap_options *options,
                                   const char *name)
{
    size_t length = strlen(name);
    for (char **item = options->settings; *item; item++)
        if (strncmp(*item, name, length) == 0 && (*item)[length] == '=')
            return strtoll(*item + length + 1, NULL, 10);
    return UNKNOWN;
}

extern const char heap_backend_name[];

/* Proves that the library asked for is the one that serves, or ends the
 * process as "refused". Returns the path of the file that serves, if known.
 * Leaves the heap under test untouched. */
const char *heap_init(const struct heap_options *options);

/* Sends "fact" records (version, family) and "setting" records (values read
 * back). It may allocate, so it must not come before anything timed. */
void heap_describe(const struct heap_options *options);

/* For heap_attach and heap_detach. */
struct heap *backend_attach(void);
void backend_detach(struct heap *heap);

/* Zeroed memory outside the heap under test, whose pointers keep blocks
 * alive. It lasts as long as the process. */
void *heap_root_new(size_t bytes);

/* Says that this thread has released blocks that others will need. */
void heap_share_released(struct heap *heap);

/* Wipes dead stack frames, which a collector would take for references. */
void heap_forget_stack(void);

/* Asks the allocator to return all that it can to the kernel; false if it
 * has no way to be asked. */
bool heap_purge(struct heap *heap);

/* Each is UNKNOWN where the allocator cannot tell. Only the first is cheap,
 * and the last runs a collection. */
int64_t heap_collections(void);
int64_t heap_size_bytes(void);
int64_t heap_reachable_bytes(void);

static inline _Noreturn void heap_exhausted(size_t bytes)
{
    record_fail("oom", "the heap is exhausted: a request for %zu bytes failed",
                bytes);
}

#endif
