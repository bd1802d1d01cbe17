#include "harness/stats/calibrate.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"

enum { TRIALS = 101 };

/* Either side might have been called the candidate, hence the sign. */
static void draw_pair(struct gate *gate, size_t benchmark,
                      const struct pair_log *own, struct random *random,
                      double *logs)
{
    double sign = random_below(random, 2) ? 1 : -1;
    if (own->in_turns.count > 0 && gate_wants_turns(gate, benchmark)) {
        gate_observe_turns(
            gate, benchmark,
            sign *
                own->in_turns.logs[random_below(random, own->in_turns.count)]);
        return;
    }
    size_t metrics = gate->rules.metrics;
    const double *drawn =
        own->logs + metrics * random_below(random, own->pairs);
    for (size_t i = 0; i < metrics; i++)
        logs[i] = sign * drawn[i];
    gate_observe(gate, benchmark, logs);
}

struct estimate calibrate_estimate(const struct pair_log *observed,
                                   const struct gate_rules *rules,
                                   int64_t limit_ns, uint64_t seed)
{
    struct random random = {seed};
    double times_ns[TRIALS] = {0}, pairs[TRIALS] = {0}, passes = 0;
    double *logs = memory_new(rules->metrics, sizeof *logs);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct gate gate;
        gate_init(&gate, rules);
        for (size_t next; times_ns[trial] < (double)limit_ns &&
                          (next = gate_next(&gate)) != GATE_DONE;
             pairs[trial]++) {
            const struct pair_log *own = &observed[next];
            draw_pair(&gate, next, own, &random, logs);
            times_ns[trial] += own->elapsed_ns / (double)own->pairs;
        }
        passes += gate_verdict(&gate) == VERDICT_PASS;
        gate_release(&gate);
    }
    free(logs);
    return (struct estimate){rules->threshold,
                             llround(summary_of(times_ns, TRIALS, 0.95).median),
                             llround(summary_of(pairs, TRIALS, 0.95).median),
                             passes / (double)TRIALS};
}
