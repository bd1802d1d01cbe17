/* Workloads, or a program, measured in rounds. */
#include "harness/report/kind.h"

const struct result_kind kind_run = {
    .command = "run",
    .ran_plain_rounds = true,
    .shows_scores = true,
    .has_scorecard = true,
    .exit_status = kind_plain_status,
};

const struct result_kind kind_exec = {
    .command = "exec",
    .ran_plain_rounds = true,
    .shows_scores = true,
    .has_scorecard = true,
    .exit_status = kind_plain_status,
};
