#include "harness/run/lab.h"

#include "harness/process/suspend.h"

const struct lab real_lab = {contender_open, measure_fork, measure_in_turns,
                             suspend_clock_ns};
