/* Small files under /proc and /sys. Nothing here allocates, and a file that
 * cannot be read is unknown, not an error. */
#ifndef GCBENCH_BASE_SYSFILE_H
#define GCBENCH_BASE_SYSFILE_H

#include "harness/base/common.h"

/* Reads what fits, ends it with a NUL and drops a last newline. */
bool sysfile_read(const char *path, char *text, size_t capacity);

/* The number that the file starts with, or UNKNOWN. */
int64_t sysfile_number(const char *path);

/* The number after `key` at the start of a line, or UNKNOWN. A figure in kB
 * is returned in bytes. */
int64_t sysfile_field(const char *path, const char *key);
void sysfile_fields(const char *path, const char *const *keys, int64_t *values,
                    size_t count);
int64_t sysfile_field_in(const char *text, const char *key);

/* One thread's time on a CPU, and its time in the queue for one. */
struct schedstat {
    int64_t running_ns, waiting_ns;
};

struct schedstat sysfile_schedstat(const char *path);

/* `key` is "VmRSS:" or "VmHWM:" in a process's status. Reserved huge pages,
 * which the kernel leaves out of both, are added as they are now. */
int64_t sysfile_resident_bytes(const char *status_path, const char *key);

#endif
