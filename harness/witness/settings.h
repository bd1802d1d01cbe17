/* Fails a fork in which a setting of the SPEC is lost, or overridden by
 * mallopt. */
#ifndef GCBENCH_WITNESS_SETTINGS_H
#define GCBENCH_WITNESS_SETTINGS_H

#include "harness/base/common.h"

void settings_check(void);

#endif
