/* Brings a result that an earlier release saved into today's shape, so that no
 * other code need know of such files. */
#ifndef GCBENCH_MODEL_MIGRATION_H
#define GCBENCH_MODEL_MIGRATION_H

#include "harness/model/result.h"

/* It only fills in what is absent. */
void result_migrate(struct result *result);

#endif
