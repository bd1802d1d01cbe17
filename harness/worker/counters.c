#include "harness/worker/counters.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/base/record.h"

const char *const counter_names[COUNTER_COUNT] = {
    "cycles", "instructions", "cache_misses", "branch_misses"};

static int counter_fds[COUNTER_COUNT] = {-1, -1, -1, -1};

/* musl's compiler wrapper has no kernel headers. */
#if __has_include(<linux/perf_event.h>)
#include <linux/perf_event.h>

static int open_counter(size_t counter)
{
    static const uint64_t events[COUNTER_COUNT] = {
        PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
        PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_BRANCH_MISSES};
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof attributes,
        .config = events[counter],
        .read_format =
            PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
}
#else
static int open_counter(size_t counter)
{
    (void)counter;
    errno = ENOSYS;
    return -1;
}
#endif

static const char *explain(int failure)
{
    switch (failure) {
    case EACCES:
    case EPERM:
        return "not permitted; set kernel.perf_event_paranoid to 2 or less";
    case ENOENT:
    case EOPNOTSUPP:
        return "not offered by this CPU or virtual machine";
    case ENOSYS:
        return "not supported by this kernel or this build of the worker";
    default:
        return strerror(failure);
    }
}

void counters_open(void)
{
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        counter_fds[i] = open_counter(i);
        if (counter_fds[i] < 0)
            record_add("fork\tcounters_missing=%s", explain(errno));
    }
}

int64_t counter_read(size_t counter)
{
    struct {
        uint64_t value, enabled_ns, running_ns;
    } reading;
    if (counter_fds[counter] < 0 ||
        read(counter_fds[counter], &reading, sizeof reading) != sizeof reading)
        return UNKNOWN;
    /* Scaling up a partial count would be a guess. */
    if (reading.running_ns < reading.enabled_ns - reading.enabled_ns / 100) {
        record_add("fork\tcounters_missing=shared with other events; stop "
                   "other profilers, or pin to one kind of core with --cpus");
        return UNKNOWN;
    }
    return (int64_t)reading.value;
}
