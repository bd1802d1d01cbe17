#include "harness/worker/vitals.h"

#include <inttypes.h>

#include "harness/base/clock.h"
#include "harness/base/sysfile.h"
#include "harness/worker/steps.h"

enum { EVEN_READINGS = 200, EARLY_READINGS = 24, THOROUGH_COST_DIVISOR = 20 };

struct vitals_clock vitals_start(int64_t duration_ns)
{
    return (struct vitals_clock){.start_ns = clock_now_ns(),
                                 .duration_ns = duration_ns};
}

static void send_reading(const struct teams *teams, int64_t now_ns,
                         int64_t passes)
{
    struct ledger ledger = teams_ledger(teams);
    record_add("vitals\tat_ns=%" PRId64 "\tpasses=%" PRId64
               "\trss_bytes=%" PRId64 "\tlive_bytes=%" PRIu64,
               now_ns, passes, sysfile_field("/proc/self/status", "VmRSS:"),
               ledger.live_bytes);
    for (size_t i = 0; i < LEDGER_MAX_HOLDERS && teams->workload->holders[i];
         i++)
        record_add("holder\tname=%s\tlive_bytes=%" PRIu64,
                   teams->workload->holders[i], ledger.held_bytes[i]);
}

bool vitals_after_pass(struct vitals_clock *clock, struct teams *teams)
{
    int64_t now_ns = clock_now_ns(), elapsed_ns = now_ns - clock->start_ns;
    bool last = elapsed_ns >= clock->duration_ns;
    clock->passes++;
    if (!last && now_ns < clock->next_ns)
        return true;
    clock->next_ns = now_ns + LESSER(clock->duration_ns / EVEN_READINGS,
                                     elapsed_ns / EARLY_READINGS);
    send_reading(teams, now_ns, clock->passes);

    /* These walk the heap, and would take over the run as a leak grows. */
    if (last || now_ns >= clock->next_thorough_ns) {
        int64_t heap_bytes = heap_size_bytes();
        record_add("vitals+\theap_bytes=%" PRId64 "\treachable_bytes=%" PRId64,
                   heap_bytes, heap_reachable_bytes());
        step_verify(teams);
        clock->next_thorough_ns =
            now_ns + THOROUGH_COST_DIVISOR * (clock_now_ns() - now_ns);
    }
    record_flush();
    return !last;
}
