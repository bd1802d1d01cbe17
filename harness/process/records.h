/* Reads the records that a measured process sends; see base/record.h. */
#ifndef GCBENCH_PROCESS_RECORDS_H
#define GCBENCH_PROCESS_RECORDS_H

#include "harness/process/intake.h"

/* Changes `line`. A record that a result file could not hold, or that names an
 * unknown kind or field, makes the fork invalid. */
void records_take(struct intake *intake, char *line);

#endif
