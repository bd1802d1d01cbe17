/* Stands in for hardware counters, which virtual machines seldom have: each
 * one becomes the kernel's count of nanoseconds on the CPU. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>

#include "tests/mocks/mock.h"

long syscall(long number, ...)
{
    if (number != SYS_perf_event_open)
        abort();
    va_list args;
    va_start(args, number);
    struct perf_event_attr attributes = *va_arg(args, struct perf_event_attr *);
    va_end(args);
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.config = PERF_COUNT_SW_TASK_CLOCK;
    union {
        void *address;
        long (*call)(long, ...);
    } real = {dlsym(RTLD_NEXT, "syscall")};
    return real.call(number, &attributes, 0, -1, -1, 0);
}

void *malloc(size_t bytes)
{
    return libc_malloc(bytes);
}

MOCK_PLAIN_FREE
