/* Which of bdwgc's keys are worth tuning. */
#ifndef GCBENCH_ALLOCATORS_BDWGC_TUNING_H
#define GCBENCH_ALLOCATORS_BDWGC_TUNING_H

#include "allocators/traits.h"

extern const struct heap_tuning bdwgc_tuning;

#endif
