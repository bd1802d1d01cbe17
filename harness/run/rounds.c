#include "harness/run/rounds.h"

#include "harness/process/interrupt.h"
#include "harness/run/deadline.h"

static size_t case_at(const struct question *question, size_t position)
{
    return question->cases ? question->cases[position] : position;
}

int64_t rounds_expected_ns(const struct session *session,
                           const struct round *round)
{
    int64_t total_ns = 0;
    for (size_t i = 0; i < round->count; i++) {
        const struct bench_case *bench =
            &session->result->cases[round->cases[i]];
        if (bench->fork_count > 0 && !case_failed(bench))
            total_ns += bench->forks[bench->fork_count - 1].elapsed_ns;
    }
    return total_ns;
}

static bool has_time_for(const struct session *session,
                         const struct question *question,
                         const struct round *round)
{
    return question->limit_ns == 0 ||
           question->rounds < GREATER(question->least_rounds, 1) ||
           session_elapsed_ns(session) + rounds_expected_ns(session, round) <=
               question->limit_ns;
}

/* Later than any round of these cases, or of those that they are compared with.
 */
static int64_t next_number(const struct session *session,
                           const struct question *question,
                           const struct round *round)
{
    int64_t last = -1;
    for (size_t i = 0; i < question->count; i++)
        if (session->cases[case_at(question, i)].benchmark ==
            session->cases[round->cases[0]].benchmark)
            last = GREATER(
                last,
                case_last_round(&session->result->cases[case_at(question, i)]));
    for (size_t i = 0; i < round->count; i++)
        last = GREATER(
            last, case_last_round(&session->result->cases[round->cases[i]]));
    return last + 1;
}

/* False if it was cut short. */
static bool run_round(struct session *session, struct question *question,
                      const struct round *round)
{
    if (round->kind == ROUND_IN_TURNS)
        interleave_run(session, round->cases, round->count, &question->turns);
    else if (session_run_round(session, round->cases, round->count,
                               next_number(session, question, round),
                               question->fail_fast))
        question->rounds++;
    else
        return false;
    if (round->kind == ROUND_WHOLE)
        deadline_check(session, round->cases, round->count);
    interleave_check(session, round->cases, round->count);
    bool has_failure = false;
    for (size_t i = 0; i < round->count; i++)
        has_failure |= case_failed(&session->result->cases[round->cases[i]]);
    return !(question->fail_fast && has_failure) &&
           (round->kind == ROUND_WHOLE || !session_must_end(session));
}

enum rounds_end rounds_run(struct session *session, struct question *question)
{
    if (!question->cases)
        question->count = session->result->case_count;
    size_t *cases = memory_new(question->count, sizeof *cases);
    enum rounds_end end = ROUNDS_SETTLED;
    while (end == ROUNDS_SETTLED) {
        struct round round = {ROUND_WHOLE, cases};
        for (size_t i = 0; i < question->count; i++)
            if (!case_failed(&session->result->cases[case_at(question, i)]))
                cases[round.count++] = case_at(question, i);
        if (!question->cases && question->most_rounds > 0)
            session->forks_planned =
                session->forks_run +
                (question->most_rounds - question->rounds) *
                    (int64_t)round.count;
        if ((question->choose && !question->choose(question, &round)) ||
            round.count == 0 ||
            (question->most_rounds > 0 &&
             question->rounds == question->most_rounds))
            break;
        if (!question->cases)
            session->time_limit_ns = question->limit_ns;
        if (!has_time_for(session, question, &round))
            end = ROUNDS_OUT_OF_TIME;
        else if (!run_round(session, question, &round))
            end = question->rounds > 0 && session_is_out_of_time(session)
                      ? ROUNDS_OUT_OF_TIME
                      : ROUNDS_CUT_SHORT;
    }
    free(cases);
    return interrupt_signal() ? ROUNDS_CUT_SHORT : end;
}
