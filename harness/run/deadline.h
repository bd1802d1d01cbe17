/* A program or load that runs until a deadline takes as long on any malloc, and
 * does more on a faster one. Equal times then say nothing. */
#ifndef GCBENCH_RUN_DEADLINE_H
#define GCBENCH_RUN_DEADLINE_H

#include "harness/run/session.h"

/* Call it after a whole round of these cases. If time is judged, and a busy
 * program's has hardly varied in three forks, that is run once more with most
 * of its CPU taken away. If it then takes no longer and does less, it is
 * invalid.
 */
void deadline_check(struct session *session, const size_t *cases, size_t count);

#endif
