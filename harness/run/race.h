/* A race: rounds that leave out each case once it is shown to be worse, until
 * every benchmark has an answer or the time is up. */
#ifndef GCBENCH_RUN_RACE_H
#define GCBENCH_RUN_RACE_H

#include "harness/run/rounds.h"

#define RACE_REFINED 0.02

/* Of `question`, it takes the cases, in which those of one benchmark are
 * neighbours, `fail_fast` and the limit. A limit of 0 is 90 seconds, or 170 to
 * 350 for a suite; and more if the first round is long.
 *
 * If interleaving was asked for, the best two take turns even when the answer
 * is known, until their ratio is known to RACE_REFINED. */
enum rounds_end race_run(struct session *session, struct question *question,
                         struct interleave_choice interleaving);

/* A race of one benchmark whose winner need not be proved, since it will be
 * measured again. Each case has a fork already. Sorts `cases`, the likeliest to
 * be best first. */
void race_choose(struct session *session, size_t *cases, size_t count,
                 int64_t limit_ns, struct interleave_choice interleaving);

#endif
