/* Reads --score=NAME:higher|lower:REGEX. */
#ifndef GCBENCH_PROGRAM_SCORE_OPTION_H
#define GCBENCH_PROGRAM_SCORE_OPTION_H

#include "harness/model/result.h"

/* Adds one to the result's scores. */
bool score_option_parse(struct result *result, const char *text,
                        struct error *err);

#endif
