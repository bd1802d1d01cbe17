#include "harness/run/checks/fork_checks.h"

#include <inttypes.h>
#include <math.h>

/* A tool's own figures are in the score's unit, unless they name another. */
static void convert_scores(struct result *result, struct intake *intake)
{
    for (struct score *score = result->scores;
         score < END_OF(result->scores, result->score_count); score++) {
        const char *unit = words_value(&intake->score_units, score->name);
        if (!unit)
            continue;
        if (!score->unit)
            score->unit = text_copy(unit);
        double factor = units_conversion(unit, score->unit);
        json_t *figure = json_object_get(intake->fork.scores, score->name);
        if (!isnan(factor))
            json_real_set(figure, factor * json_number_value(figure));
        else if (!score->tool)
            intake_fail(intake, STATUS_INVALID, SCORE_UNITS_DIFFER, score->name,
                        unit, score->unit);
    }
}

/* All contenders are held to the first one's program, so that the order of
 * forks cannot decide which is at fault. */
static void check_program(const struct result *result,
                          const struct session_case *cases,
                          const struct session_case *own,
                          struct referee *referee, struct intake *intake)
{
    const struct session_case *first = cases;
    while (first->benchmark != own->benchmark)
        first++;
    struct program *model = first->contender->program;
    const struct fork *fork = &intake->fork;
    const char *label = result->cases[first - cases].label;
    bool is_other = model != own->contender->program;
    if (model->checks_output)
        referee_check_output(referee_ruling(referee, own->benchmark, model),
                             is_other ? label : "it", intake);
    if (fork->exit_status == UNKNOWN)
        return;
    const struct fork *usual =
        is_other ? referee_ruling(referee, own->benchmark, model) : NULL;
    for (size_t i = 0; !usual && i < result->case_count; i++) {
        usual = cases[i].contender->program == model
                    ? case_first_fork(&result->cases[i])
                    : NULL;
        label = result->cases[i].label;
    }
    if (usual && usual->status == STATUS_OK &&
        usual->exit_status != fork->exit_status)
        intake_fail(intake, STATUS_INVALID,
                    "it exited with status %" PRId64 ", and %s%s with %" PRId64
                    "; --ignore-failure needs the same in every fork",
                    fork->exit_status, is_other ? "" : "on ", label,
                    usual->exit_status);
}

void fork_check_figures(const struct criteria *judged, struct intake *intake)
{
    bool has_any = judged->count == 0 || intake->fork.status != STATUS_OK;
    for (size_t i = 0; i < judged->count; i++)
        has_any |= !isnan(criterion_value(judged->items[i], &intake->fork));
    for (size_t i = 0; i < judged->count; i++)
        if (judged->items[i].shown->topic == TOPIC_OWN &&
            metric_value(judged->items[i].shown, &intake->fork) == 0)
            intake_fail(intake, STATUS_UNSUPPORTED,
                        "its %s is 0, which has no ratio; have it printed with "
                        "more digits, as wrk --latency does and ab does not",
                        judged->items[i].name);
    if (!has_any)
        intake_fail(
            intake, STATUS_UNSUPPORTED,
            "it has no figure for --metric=%s%s; judge something else",
            judged->items->name,
            judged->items->shown->topic == TOPIC_OWN
                ? ", which its load must print, as wrk does with --latency and "
                  "redis-benchmark without -q"
            : judged->items->shown->topic == TOPIC_REQUESTS
                ? ", which needs --workload=serve"
            : judged->items->shown->topic == TOPIC_RELEASE
                ? ", which needs a server with --load, or a workload that idles"
                : "");
}

/* Each fork checks its own data; this catches what would slip past that. */
void fork_check_work(struct result *result, const struct session_case *cases,
                     size_t index, struct referee *referee,
                     struct intake *intake)
{
    const struct session_case *own = &cases[index];
    if (allocator_is_foreign(own->contender->allocator))
        referee_check(referee_ruling(referee, own->benchmark, NULL),
                      own->benchmark, own->contender->allocator->startup_ns,
                      intake);
    if (own->contender->program)
        check_program(result, cases, own, referee, intake);
    convert_scores(result, intake);
    const struct fork *first = case_first_fork(&result->cases[index]);
    if (first && !digests_agree(first->checksum, intake->fork.checksum))
        intake_fail(intake, STATUS_INVALID,
                    "its checksum is %s, where its own first fork gave %s",
                    intake->fork.checksum, first->checksum);
}
