#include "harness/stats/gate.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"

#define CLOSED (-1.0)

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
        gate->benchmarks[i].suspicion = 1;
    for (size_t i = 0; i < rules->benchmarks * rules->metrics; i++) {
        gate->tests[i].verdict = VERDICT_INCONCLUSIVE;
        sequential_init(&gate->tests[i].bets);
    }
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
    return best->suspicion < 0 ? GATE_DONE : (size_t)(best - all);
}

void gate_observe(struct gate *gate, size_t index, const double *logs)
{
    const struct gate_rules *rules = &gate->rules;
    struct gate_benchmark *benchmark = &gate->benchmarks[index];
    double own_alpha =
        rules->alpha / (double)(rules->benchmarks * rules->metrics);
    benchmark->pairs++;
    benchmark->suspicion = CLOSED;
    for (size_t i = 0; i < rules->metrics; i++) {
        struct gate_test *test = &gate->tests[index * rules->metrics + i];
        if (test->verdict != VERDICT_INCONCLUSIVE)
            continue;
        sequential_add(&test->bets, logs[i] - gate->log_limit);
        if (++test->pairs >= rules->min_pairs)
            test->verdict =
                sequential_verdict(&test->bets, own_alpha, rules->alpha);
        gate->regressed |= test->verdict == VERDICT_REGRESSION;
        if (test->verdict == VERDICT_INCONCLUSIVE &&
            benchmark->pairs < rules->max_pairs)
            benchmark->suspicion =
                GREATER(benchmark->suspicion, test->bets.mean_up);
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
