#include "harness/model/interleaving.h"

#include "harness/model/shape_rows.h"

#define ITEM struct interleaved_run
static const struct shape run_shape = SHAPE(
    "interleaved_run",
    SCALAR(INT, REQUIRED, round,
           "the round of whole forks that came before it"),
    SCALAR(INT, REQUIRED, cpu_ns, "of one pass of this case"),
    SCALAR(INT, REQUIRED, rival_cpu_ns, "and of the rival's"),
    SCALAR(INT, OPTIONAL, wall_ns,
           "if each had all the CPUs: the time of that pass, in its own turns"),
    SCALAR(INT, OPTIONAL, rival_wall_ns, "and of the rival's"));
#undef ITEM

#define ITEM struct interleaving
const struct shape interleaving_shape = SHAPE(
    "interleaving",
    SCALAR(TEXT, REQUIRED, rival, "the label of the other case"),
    SCALAR(INT, REQUIRED, slice_ns, "the mean length of a turn"),
    SCALAR(
        BOOL, ALWAYS, is_check,
        "these shorter turns only test whether those before them made a gap"),
    SCALAR(TEXT, OPTIONAL, set_aside,
           "why these runs count for nothing, if they do not"),
    LIST(ALWAYS, runs, run_count, run_shape, "in the order run"));
#undef ITEM
