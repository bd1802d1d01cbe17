/* The flags that give HotSpot a collector and a heap. */
#ifndef GCBENCH_ALLOCATORS_JVM_FLAGS_H
#define GCBENCH_ALLOCATORS_JVM_FLAGS_H

#include "allocators/traits.h"

/* As a SPEC names them, up to a NULL. */
extern const char *const jvm_collector_names[];

/* For the worker, as in struct runtime_support. */
void jvm_add_flags(struct words *flags, const struct runtime_request *request);
void jvm_add_own_flags(struct words *flags,
                       const struct runtime_request *request);
bool jvm_logs_stalls(const struct words *settings);

/* For a user's program. */
extern const struct program_support jvm_program_support;
void jvm_add_log_flags(struct words *flags, const struct words *settings,
                       const char *log_path, bool ends_at_exhaustion);

#endif
