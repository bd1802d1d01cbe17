#include "harness/run/lab.h"

#include "harness/base/clock.h"

const struct lab real_lab = {allocator_open, measure_fork, clock_now_ns};
