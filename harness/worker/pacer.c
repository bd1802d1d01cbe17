#include "harness/worker/pacer.h"

#include <inttypes.h>

#include "allocators/heap.h"

enum { WARMUP_SPEEDUP = 10 };

/* A thread that sleeps wakes late, by more than a request takes. */
#define SPIN_NS MS_NS

/* Two readings of the clock that lie further apart had a pause or another
 * thread between them, which took none of this one's CPU time. */
#define LONGEST_SPIN_STEP_NS (50 * US_NS)

/* Beyond the length of a pass. */
#define HOPELESS_DELAY_NS (2 * SECOND_NS)

static void wait_until(struct pacer *pacer, int64_t now_ns, int64_t due_ns)
{
    while (now_ns < due_ns) {
        if (due_ns - now_ns > 2 * SPIN_NS) {
            struct timespec nap = clock_timespec(due_ns - now_ns - SPIN_NS);
            nanosleep(&nap, NULL);
        }
        int64_t step_ns = clock_now_ns() - now_ns;
        pacer->spun_ns += step_ns < LONGEST_SPIN_STEP_NS ? step_ns : 0;
        now_ns += step_ns;
    }
}

static _Noreturn void give_up(struct pace pace, uint64_t served,
                              int64_t elapsed_ns)
{
    record_fail("overloaded",
                "it cannot keep up with %" PRIu64
                " requests a second, and served %.0f; lower --rate",
                pace.per_second,
                (double)served * SECOND_NS / (double)elapsed_ns);
}

void pacer_run(struct pacer *pacer, const struct workload *workload,
               struct mutator *mutator, bool is_warmup)
{
    struct pace pace = workload->pace(mutator->config);
    double interval_ns = (double)SECOND_NS / (double)pace.per_second;
    int64_t hopeless_ns =
        (int64_t)(interval_ns * (double)pace.requests) + HOPELESS_DELAY_NS;
    interval_ns /= is_warmup ? WARMUP_SPEEDUP : 1;
    int64_t start_ns = clock_now_ns(), now_ns = start_ns, delay_ns = 0,
            midway_delay_ns = 0;
    uint64_t served = 0, last_in_time = 0, midway = pace.requests / 2;
    for (; served < pace.requests; served++) {
        int64_t due_ns =
            start_ns + (int64_t)(interval_ns * (double)(served + 1));
        if (now_ns < due_ns) {
            last_in_time = served;
            HEAP_BLOCKING(mutator->heap, wait_until(pacer, now_ns, due_ns));
        }
        workload->iterate(mutator);
        now_ns = clock_now_ns();
        delay_ns = now_ns - due_ns;
        histogram_add(&pacer->requests, delay_ns);
        midway_delay_ns = served == midway ? delay_ns : midway_delay_ns;
        if (delay_ns > hopeless_ns && !is_warmup)
            give_up(pace, served + 1, now_ns - start_ns);
    }
    /* After a pause, the queue shrinks. This one has grown for half a pass. */
    if (!is_warmup && last_in_time < midway && delay_ns > midway_delay_ns)
        give_up(pace, served, now_ns - start_ns);
}
