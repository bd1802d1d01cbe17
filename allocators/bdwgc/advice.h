/* How a program of the user's gets the effect of bdwgc's keys. */
#ifndef GCBENCH_ALLOCATORS_BDWGC_ADVICE_H
#define GCBENCH_ALLOCATORS_BDWGC_ADVICE_H

#include "allocators/traits.h"

extern const struct program_support bdwgc_program_support;

#endif
