#include "harness/stats/gate.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"

#define CLOSED (-1.0)

/* A suspect may run this far ahead of a benchmark that has had no pair. */
enum { HEAD_START_PAIRS = 14 };

enum { WHOLE_PAIRS_FIRST = 6, SLICED_PAIRS_PER_WHOLE = 8 };

void gate_init(struct gate *gate, const struct gate_rules *rules)
{
    *gate = (struct gate){
        .rules = *rules,
        .log_limit = log1p(rules->threshold),
        .benchmarks = memory_new(rules->benchmarks, sizeof *gate->benchmarks),
        .tests =
            memory_new(rules->benchmarks * rules->metrics, sizeof *gate->tests),
    };
    for (size_t i = 0; i < rules->benchmarks; i++)
        gate_restart(gate, i);
}

void gate_release(struct gate *gate)
{
    free(gate->benchmarks);
    free(gate->tests);
}

size_t gate_next(const struct gate *gate)
{
    if (gate->regressed && gate->rules.fail_fast)
        return GATE_DONE;
    const struct gate_benchmark *all = gate->benchmarks, *best = all;
    for (const struct gate_benchmark *at = all + 1;
         at < all + gate->rules.benchmarks; at++)
        if (at->suspicion > best->suspicion ||
            (at->suspicion == best->suspicion && at->prior > best->prior))
            best = at;
    const struct gate_benchmark *least = best;
    for (const struct gate_benchmark *at = all;
         at < all + gate->rules.benchmarks; at++)
        if (at->suspicion >= 0 && at->pairs < least->pairs)
            least = at;
    if (best->pairs >= HEAD_START_PAIRS + 3 * least->pairs)
        best = least;
    return best->suspicion < 0 ? GATE_DONE : (size_t)(best - all);
}

static struct gate_test *tests_of(const struct gate *gate, size_t index)
{
    return &gate->tests[index * gate->rules.metrics];
}

static void feed(struct gate *gate, struct gate_test *test, double log_ratio,
                 bool is_in_turns)
{
    const struct gate_rules *rules = &gate->rules;
    if (test->verdict != VERDICT_INCONCLUSIVE)
        return;
    ++*(is_in_turns ? &test->pairs_in_turns : &test->whole_pairs);
    sequential_add(&test->bets, log_ratio - gate->log_limit);
    double own_alpha =
        rules->alpha / (double)(rules->benchmarks * rules->metrics);
    if (test->whole_pairs + test->pairs_in_turns >= rules->min_pairs)
        test->verdict =
            sequential_verdict(&test->bets, own_alpha, rules->alpha);
    gate->regressed |= test->verdict == VERDICT_REGRESSION;
}

static void update_suspicion(struct gate *gate, size_t index)
{
    struct gate_benchmark *benchmark = &gate->benchmarks[index];
    const struct gate_test *tests = tests_of(gate, index);
    benchmark->suspicion = CLOSED;
    for (size_t i = 0; i < gate->rules.metrics; i++)
        if (tests[i].verdict == VERDICT_INCONCLUSIVE &&
            benchmark->pairs < gate->rules.max_pairs)
            benchmark->suspicion =
                GREATER(benchmark->suspicion, tests[i].bets.mean_up);
}

void gate_observe(struct gate *gate, size_t index, const double *logs)
{
    struct gate_benchmark *benchmark = &gate->benchmarks[index];
    benchmark->pairs++;
    benchmark->in_turns_since_whole = 0;
    for (size_t i = benchmark->pairs_in_turns > 0 ? 1 : 0;
         i < gate->rules.metrics; i++)
        feed(gate, &tests_of(gate, index)[i], logs[i], false);
    update_suspicion(gate, index);
}

bool gate_wants_turns(const struct gate *gate, size_t index)
{
    const struct gate_benchmark *benchmark = &gate->benchmarks[index];
    return gate->rules.may_take_turns &&
           tests_of(gate, index)->verdict == VERDICT_INCONCLUSIVE &&
           benchmark->pairs >=
               GREATER(WHOLE_PAIRS_FIRST, gate->rules.min_pairs) &&
           benchmark->in_turns_since_whole < SLICED_PAIRS_PER_WHOLE;
}

void gate_observe_turns(struct gate *gate, size_t index, double time_log)
{
    struct gate_benchmark *benchmark = &gate->benchmarks[index];
    struct gate_test *test = tests_of(gate, index);
    /* Interleaved pairs vary less, so larger stakes pay. Noisy whole forks have
     * emptied those, so refill them. */
    if (benchmark->pairs_in_turns == 0)
        sequential_rebalance(&test->bets);
    benchmark->pairs++;
    benchmark->pairs_in_turns++;
    benchmark->in_turns_since_whole++;
    feed(gate, test, time_log, true);
    update_suspicion(gate, index);
}

void gate_restart(struct gate *gate, size_t index)
{
    gate->benchmarks[index] = (struct gate_benchmark){
        .suspicion = 1, .prior = gate->benchmarks[index].prior};
    for (size_t i = 0; i < gate->rules.metrics; i++) {
        tests_of(gate, index)[i] = (struct gate_test){VERDICT_INCONCLUSIVE};
        sequential_init(&tests_of(gate, index)[i].bets);
    }
}

void gate_close(struct gate *gate, size_t index, enum verdict verdict)
{
    gate->benchmarks[index].suspicion = CLOSED;
    gate->regressed |= verdict == VERDICT_REGRESSION;
    for (size_t i = 0; i < gate->rules.metrics; i++) {
        struct gate_test *test = &gate->tests[index * gate->rules.metrics + i];
        if (test->verdict != VERDICT_REGRESSION)
            test->verdict = verdict;
    }
}

enum verdict gate_verdict(const struct gate *gate)
{
    enum verdict worst = VERDICT_PASS;
    for (size_t i = 0; i < gate->rules.benchmarks * gate->rules.metrics; i++)
        worst = GREATER(worst, gate->tests[i].verdict);
    return worst;
}
