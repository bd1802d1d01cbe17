#include "harness/worker/vitals.h"

#include <inttypes.h>
#include <signal.h>

#include "harness/base/clock.h"
#include "harness/base/sysfile.h"
#include "harness/worker/steps.h"

enum { EVEN_READINGS = 200, EARLY_READINGS = 24, THOROUGH_COST_DIVISOR = 20 };

static volatile sig_atomic_t was_stopped;

static void note_resumption(int number)
{
    (void)number;
    was_stopped = true;
}

struct vitals_clock vitals_start(int64_t duration_ns)
{
    if (duration_ns > 0)
        sigaction(SIGCONT,
                  &(struct sigaction){.sa_handler = note_resumption,
                                      .sa_flags = SA_RESTART},
                  NULL);
    int64_t now_ns = clock_now_ns();
    return (struct vitals_clock){
        .start_ns = now_ns, .duration_ns = duration_ns, .last_ns = now_ns};
}

/* A process cannot tell when it was stopped, so a pass that met a stop counts
 * as no longer than the one before it. */
static int64_t end_pass_ns(struct vitals_clock *clock)
{
    int64_t pass_ns = clock_now_ns() - clock->stopped_ns - clock->last_ns;
    if (was_stopped && pass_ns > clock->last_pass_ns) {
        clock->stopped_ns += pass_ns - clock->last_pass_ns;
        pass_ns = clock->last_pass_ns;
    }
    was_stopped = false;
    clock->last_pass_ns = pass_ns;
    clock->last_ns += pass_ns;
    return clock->last_ns;
}

static void send_reading(const struct teams *teams, int64_t now_ns,
                         int64_t passes)
{
    struct ledger ledger = teams_ledger(teams);
    record_add("vitals\tat_ns=%" PRId64 "\tpasses=%" PRId64
               "\trss_bytes=%" PRId64 "\tlive_bytes=%" PRIu64,
               now_ns, passes,
               sysfile_resident_bytes("/proc/self/status", "VmRSS:"),
               ledger.live_bytes);
    for (size_t i = 0; i < LEDGER_MAX_HOLDERS && teams->workload->holders[i];
         i++)
        record_add("holder\tname=%s\tlive_bytes=%" PRIu64,
                   teams->workload->holders[i], ledger.held_bytes[i]);
}

bool vitals_after_pass(struct vitals_clock *clock, struct teams *teams)
{
    int64_t now_ns = end_pass_ns(clock), elapsed_ns = now_ns - clock->start_ns;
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
        int64_t cost_ns =
            was_stopped ? 0 : clock_now_ns() - clock->stopped_ns - now_ns;
        clock->next_thorough_ns = now_ns + THOROUGH_COST_DIVISOR * cost_ns;
    }
    record_flush();
    return !last;
}
