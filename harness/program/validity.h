/* Whether a program's fork measured what it is named for: the allocator did the
 * work, with the settings meant. If not, the fork is invalid. */
#ifndef GCBENCH_PROGRAM_VALIDITY_H
#define GCBENCH_PROGRAM_VALIDITY_H

#include "harness/program/tree.h"
#include "harness/run/runner.h"

/* By the processes that it ran. */
void validity_judge_tree(struct intake *intake, const struct tree_watch *tree);

/* By what its witnesses and its launcher said. */
void validity_judge(const struct measurement *measurement,
                    struct intake *intake);

#endif
