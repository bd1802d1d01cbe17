/* One benchmark of a race: who is still in, and which pairs to interleave. */
#ifndef GCBENCH_RUN_HEAT_H
#define GCBENCH_RUN_HEAT_H

#include "harness/analysis/answer.h"
#include "harness/run/session.h"

struct heat {
    const struct session *session;
    size_t *indices, count; /* Of its cases, in the session. */
    const struct bench_case **cases;
    struct answer answer;
};

/* The session must have all its cases. */
void heat_add(struct heat *heat, const struct session *session, size_t index);
void heat_release(struct heat *heat);

/* Works the answer out again, from all that has been measured. */
void heat_judge(struct heat *heat);

/* It has two leaders or more, which may yet be told apart. */
bool heat_is_open(const struct heat *heat);

/* `index` is a position in the heat, here and below. */
bool heat_leads(const struct heat *heat, size_t index);

/* Whether it leads, and is near enough to the best to be that after all. */
bool heat_is_close(const struct heat *heat, size_t index);

/* Whether two that are close have yet to be told apart, or shown to be alike.
 */
bool heat_has_close_contest(const struct heat *heat);

/* Whether two leaders are close, and more interleaved runs would settle them.
 */
bool heat_wants_interleaving(const struct heat *heat, size_t index,
                             size_t rival);

/* The best and the next best, in rising order of index; false if there are not
 * two. */
bool heat_best_two(const struct heat *heat, size_t indices[2]);

/* The position that is best over heats of the same contenders. It stays
 * `so_far` unless another is clearly ahead. */
size_t heats_overall_best(const struct heat *heats, size_t count,
                          size_t so_far);

struct pairing heat_pairing(const struct heat *heat, size_t index,
                            size_t rival);

#endif
