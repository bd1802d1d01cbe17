#include "harness/worker/pauses.h"

#include <inttypes.h>

#include "harness/base/clock.h"

static int64_t total_ns, measured_ns;
static int64_t resumed_at_ns = UNKNOWN;

void pauses_note(const struct heap_pause *pause)
{
    int64_t duration_ns = pause->end_ns - pause->start_ns;
    total_ns += duration_ns;
    record_add(
        "pause\tat_ns=%" PRId64 "\tduration_ns=%" PRId64 "\tcollection=%" PRId64
        "\theap_bytes=%" PRId64 "\tmeasured_at_ns=%" PRId64,
        pause->start_ns, duration_ns, pause->collection, pause->heap_bytes,
        resumed_at_ns == UNKNOWN
            ? UNKNOWN
            : measured_ns + pause->start_ns - resumed_at_ns);
}

void pauses_resume_measuring(void)
{
    resumed_at_ns = clock_now_ns();
}

void pauses_suspend_measuring(void)
{
    if (resumed_at_ns != UNKNOWN)
        measured_ns += clock_now_ns() - resumed_at_ns;
    resumed_at_ns = UNKNOWN;
}

int64_t pauses_total_ns(void)
{
    return total_ns;
}
