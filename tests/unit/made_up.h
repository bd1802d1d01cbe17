/* A lab in which no process is started: a test says what each fork takes, and
 * the clock moves on by that much. */
#ifndef GCBENCH_TESTS_UNIT_MADE_UP_H
#define GCBENCH_TESTS_UNIT_MADE_UP_H

#include "harness/run/session.h"
#include "harness/run/worker_runner.h"
#include "tests/unit/unit.h"

struct made_up_fork {
    enum status status;
    double time_ns, rss_bytes;
    double asleep_ns; /* The part of that time spent off the CPU. */
    const char *checksum;
};

/* `random` is seeded, for noise. */
typedef struct made_up_fork made_up_rule(const struct spec *spec,
                                         struct random *random);

/* What a command would hold. */
static struct made_up {
    made_up_rule *rule;
    struct random random;
    int64_t now_ns;
    /* For the rule to read: 0 for a whole fork, and otherwise its turn's
     * length; and whether it follows another that it takes turns with. */
    int64_t turn_ns;
    bool is_later;
    int64_t timeout_ns;
    uint64_t iterations; /* Asked of the fork, for the rule to read. */
    struct run_settings settings;
    struct benchmark benchmark;
    struct contenders contenders;
    struct result result;
    struct session session;
} made_up;

static inline struct contender *
made_up_open(const char *text, struct program *program,
             const struct run_settings *settings, struct error *err)
{
    (void)settings;
    struct allocator *allocator = memory_new(1, sizeof *allocator);
    if (!spec_parse(&allocator->spec, text, err)) {
        allocator_free(allocator);
        return NULL;
    }
    allocator->record.label = text_copy(allocator->spec.label);
    allocator->record.name = text_copy(allocator->spec.known->name);
    allocator->record.spec = text_copy(text);
    allocator->record.settings = json_incref(allocator->spec.given);
    struct contender *contender = memory_new(1, sizeof *contender);
    *contender = (struct contender){text_copy(allocator->spec.label), allocator,
                                    program};
    return contender;
}

static inline void made_up_measure(const struct measurement *measurement,
                                   struct intake *intake)
{
    made_up.turn_ns = measurement->turn_ns;
    made_up.timeout_ns = measurement->timeout_ns;
    made_up.iterations = measurement->benchmark->iterations;
    struct made_up_fork made =
        made_up.rule(&measurement->allocator->spec, &made_up.random);
    struct fork *fork = &intake->fork;
    fork->status = made.status;
    fork->threads = 1;
    if (made_up.result.score_count > 0)
        fork->scores = json_pack("{sf}", "rate", 1e9 / made.time_ns);
    fork->checksum = text_copy(made.checksum);
    fork->elapsed_ns = (int64_t)made.time_ns;
    fork->peak_rss_bytes = (int64_t)made.rss_bytes;
    struct iteration *iteration =
        APPEND_SHAPED(iteration_shape, fork->iterations, fork->iteration_count);
    iteration->wall_ns = fork->elapsed_ns;
    iteration->cpu_ns = (int64_t)(made.time_ns - made.asleep_ns);
    iteration->waiting_ns = 0;
    iteration->voluntary_switches = made.asleep_ns > 0;
    iteration->ops = 1000;
    made_up.now_ns += fork->elapsed_ns;
}

static inline bool made_up_in_turns(const struct measurement *measurements,
                                    struct intake *const *intakes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        made_up.is_later = i > 0;
        made_up_measure(&measurements[i], intakes[i]);
    }
    made_up.is_later = false;
    return true;
}

static inline int64_t made_up_now_ns(void)
{
    return made_up.now_ns;
}

/* Starts a session on one benchmark with 10 MiB of live data, and opens a
 * comma-separated list of SPECs. It has no cases yet. */
static inline void made_up_start(const char *command, const char *specs,
                                 made_up_rule *rule, uint64_t seed)
{
    static const struct lab lab = {made_up_open, made_up_measure,
                                   made_up_in_turns, made_up_now_ns};
    made_up = (struct made_up){
        .rule = rule,
        .random = {seed},
        .settings = {.runner = &worker_runner,
                     .seed = seed,
                     .memory_limit_bytes = (int64_t)GIB,
                     .available_bytes = (int64_t)GIB},
        .benchmark = {.name = "classic",
                      .revision = 1,
                      .threads = 1,
                      .busy_threads = 1,
                      .iterations = 1,
                      .live_bytes = 10 * MIB},
    };
    struct words list = {0};
    struct error err;
    spec_split(&list, specs, ',');
    for (size_t i = 0; i < list.count; i++)
        *APPEND(made_up.contenders.items, made_up.contenders.count) =
            made_up_open(list.items[i], NULL, NULL, &err);
    words_free(&list);
    result_init(&made_up.result, command);
    made_up.result.confidence = 0.95;
    session_init(&made_up.session, &lab, &made_up.result, &made_up.settings);
}

/* Each fork then prints how many of it would run in a second, which is judged.
 */
static inline void made_up_add_score(void)
{
    struct score *score = APPEND_SHAPED(score_shape, made_up.result.scores,
                                        made_up.result.score_count);
    score->name = text_copy("rate");
    score->better = SCORE_HIGHER;
    score_bind(score);
}

static inline void made_up_end(void)
{
    session_release(&made_up.session);
    result_release(&made_up.result);
    contenders_release(&made_up.contenders);
}

#endif
