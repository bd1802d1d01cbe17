/* A race finds the best case of each benchmark, by three rules. Every ratio has
 * the one interval of analysis/pairing.h.
 *
 * 1. Screen. Everyone runs three whole rounds, or two if those show it to be
 * far behind the best.
 * 2. Duel. The leaders, who are not shown to be slower than the best, take
 *    turns together. Every sixth round is whole, as their guard. So is a round
 *    for one that is far behind, or that cannot take turns.
 * 3. Stop when each is shown to be slower than the best, or within 5% of it.
 *    Only a ratio that the headline quotes is narrowed further: to 10%, or for
 *    ten rounds. A suite's headline rests on all its ratios. */
#ifndef GCBENCH_RUN_RACE_H
#define GCBENCH_RUN_RACE_H

#include "harness/run/rounds.h"

struct race_terms {
    /* If that was asked for, the next best's ratio is narrowed to 2%. */
    struct interleave_choice interleaving;
    const struct metric *cost; /* NULL for the result's judged one. */

    /* If not 0, there are two cases, and the race stops once the second's cost
     * over the first's is shown to lie on one side of this. */
    double threshold;
};

/* Of `question`, it takes the cases, in which those of one benchmark are
 * neighbours, `fail_fast` and the limits. Its `rounds` count towards the
 * screen. A limit of 0 stands for the default. */
enum rounds_end race_run(struct session *session, struct question *question,
                         struct race_terms terms);

#endif
