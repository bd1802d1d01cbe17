/* The records that tell of a fork's iterations, and of the times within them.
 */
#ifndef GCBENCH_PROCESS_ITERATION_RECORDS_H
#define GCBENCH_PROCESS_ITERATION_RECORDS_H

#include "harness/process/intake.h"

struct record_taker {
    const char *kind;
    bool (*take)(struct intake *intake, char *fields, struct error *err);
};

/* Up to a row with no kind. */
extern const struct record_taker iteration_record_takers[];

#endif
