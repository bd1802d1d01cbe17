#include "harness/stats/calibrate.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"

enum { TRIALS = 101 };

struct estimate calibrate_estimate(const struct pair_log *observed,
                                   const struct gate_rules *rules,
                                   uint64_t seed)
{
    struct random random = {seed};
    double times_ns[TRIALS] = {0}, pairs[TRIALS] = {0}, passes = 0;
    double *logs = memory_new(rules->metrics, sizeof *logs);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct gate gate;
        gate_init(&gate, rules);
        for (size_t next; (next = gate_next(&gate)) != GATE_DONE;
             pairs[trial]++) {
            const struct pair_log *own = &observed[next];
            const double *drawn =
                own->logs + rules->metrics * random_below(&random, own->pairs);
            /* Either side might have been called the candidate. */
            double sign = random_below(&random, 2) ? 1 : -1;
            for (size_t i = 0; i < rules->metrics; i++)
                logs[i] = sign * drawn[i];
            gate_observe(&gate, next, logs);
            times_ns[trial] += own->elapsed_ns / (double)own->pairs;
        }
        passes += gate_verdict(&gate) == VERDICT_PASS;
        gate_release(&gate);
    }
    free(logs);
    return (struct estimate){
        rules->threshold, llround(summary_of(times_ns, TRIALS, 0.95).median),
        llround(summary_of(pairs, TRIALS, 0.95).median), passes / TRIALS};
}
