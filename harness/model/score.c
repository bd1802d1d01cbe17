#include "harness/model/score.h"

#include <math.h>

#include "harness/model/shape_rows.h"

const char *const score_direction_names[] = {"lower", "higher", NULL};

#define ITEM struct score
const struct shape score_shape = SHAPE(
    "score", SCALAR(TEXT, REQUIRED, name, "its key in each fork's scores"),
    CHOICE(REQUIRED, better, score_direction_names, "which way is better"),
    SCALAR(TEXT, OPTIONAL, pattern, "a POSIX extended regular expression"),
    SCALAR(TEXT, OPTIONAL, unit,
           "that its figures are in: the word that followed the first of them"),
    SCALAR(TEXT, OPTIONAL, tool, "the load that gives it with no --score"));
#undef ITEM

static double value_of(const struct metric *metric, const struct fork *fork)
{
    json_t *value = json_object_get(fork->scores, metric->name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static double inverse_of(const struct metric *metric, const struct fork *fork)
{
    /* Finite even for 0, so that a gate can call that a regression. */
    double value = value_of(metric, fork);
    return value == 0 ? 1e30 : 1 / value;
}

void score_bind(struct score *score)
{
    bool higher = score->better == SCORE_HIGHER;
    score->value = (struct metric){
        score->name, score->name,        UNIT_COUNT,         TOPIC_OWN,
        higher,      .show_error = true, .of_fork = value_of};
    if (score->tool)
        score->value.title = higher ? "throughput (/s)" : "p99 (ms)";
    score->cost = score->value;
    if (higher)
        score->cost = (struct metric){score->name, "1 / score", UNIT_COUNT,
                                      TOPIC_OWN, .of_fork = inverse_of};
}
