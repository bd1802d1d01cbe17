/* Why a soak's memory grew, if it did. */
#ifndef GCBENCH_ANALYSIS_FINDINGS_DIAGNOSE_H
#define GCBENCH_ANALYSIS_FINDINGS_DIAGNOSE_H

#include "harness/model/result.h"

/* Gives a case its diagnosis, from the vitals of its one fork. A case that
 * crashed or was invalid gets none. */
void diagnose_case(struct bench_case *bench, int64_t limit_bytes,
                   double confidence);

#endif
