#include "harness/run/checks/fork_checks.h"

#include <inttypes.h>
#include <math.h>

static void check_score_units(struct result *result, struct intake *intake)
{
    for (size_t i = 0; i < intake->score_units.count; i++) {
        struct words one = {&intake->score_units.items[i], 1};
        for (struct score *score = result->scores;
             score < END_OF(result->scores, result->score_count); score++) {
            const char *unit = words_value(&one, score->name);
            if (unit && !score->unit)
                score->unit = text_copy(unit);
            if (unit && !text_equal(unit, score->unit))
                intake_fail(intake, STATUS_INVALID,
                            "its %s is followed by '%s', where an earlier one "
                            "was by '%s', so they cannot be compared; "
                            "have the program print one unit",
                            score->name, unit, score->unit);
        }
    }
}

static void check_exit_status(const struct result *result,
                              const struct session_case *cases,
                              const struct session_case *own,
                              struct intake *intake)
{
    for (size_t i = 0;
         intake->fork.exit_status != UNKNOWN && i < result->case_count; i++) {
        const struct fork *earlier = case_first_fork(&result->cases[i]);
        if (earlier && cases[i].contender->program == own->contender->program &&
            earlier->exit_status != intake->fork.exit_status)
            intake_fail(intake, STATUS_INVALID,
                        "it exited with status %" PRId64
                        ", and on %s with %" PRId64
                        "; --ignore-failure needs the same in every fork",
                        intake->fork.exit_status, result->cases[i].label,
                        earlier->exit_status);
    }
}

void fork_check_figures(const struct criteria *judged, struct intake *intake)
{
    bool has_any = judged->count == 0 || intake->fork.status != STATUS_OK;
    for (size_t i = 0; i < judged->count; i++)
        has_any |= !isnan(criterion_value(judged->items[i], &intake->fork));
    if (!has_any)
        intake_fail(
            intake, STATUS_UNSUPPORTED,
            "it has no figure for --metric=%s%s; judge something else",
            judged->items->name,
            judged->items->shown->topic == TOPIC_RELEASE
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
    struct program *program = own->contender->program;
    if (program && program->checks_output)
        referee_check_output(referee_ruling(referee, own->benchmark, program),
                             intake);
    check_score_units(result, intake);
    check_exit_status(result, cases, own, intake);
    const struct fork *first = case_first_fork(&result->cases[index]);
    if (first && !digests_agree(first->checksum, intake->fork.checksum))
        intake_fail(intake, STATUS_INVALID,
                    "its checksum is %s, where its own first fork gave %s",
                    intake->fork.checksum, first->checksum);
}
