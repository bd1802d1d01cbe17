/* Races in the lab. Each allocator takes as long as its label says, and meets
 * noise that was recorded: from whole forks, and from forks in turns. */
#ifndef GCBENCH_TESTS_UNIT_RACE_LAB_H
#define GCBENCH_TESTS_UNIT_RACE_LAB_H

#include "harness/analysis/choice.h"
#include "harness/run/race.h"
#include "tests/unit/made_up.h"

#define LAB_FORK_NS 4e8

static struct world {
    const struct noise *whole;
    const struct turns_noise *turns;
    size_t next_fork;
    double shared_ns; /* The machine's speed in this round in turns. */

    /* What sets the label "1" apart from the others. */
    double first_noise;  /* The deviation that it adds, as a share. */
    double cold_ns;      /* What the others pay for each turn. */
    double asleep_share; /* Of the others' time. */

    bool is_scored;  /* So there are no turns. */
    bool is_program; /* The last allocator is then the one in use today. */
    struct race_terms terms;
} world;

static inline double next_whole_ns(void)
{
    static const double recorded_median_ns = 2.28e7;
    return LAB_FORK_NS / recorded_median_ns *
           world.whole->cpu_ns[world.next_fork++ % NOISE_FORKS];
}

static inline struct made_up_fork by_label(const struct spec *spec,
                                           struct random *random)
{
    bool is_first = text_equal(spec->label, "1");
    if (!made_up.is_later)
        world.shared_ns = next_whole_ns();
    double time_ns = strtod(spec->label, NULL) * world.shared_ns;
    if (made_up.turn_ns > 0)
        time_ns *=
            world.turns->shares[random_below(random, world.turns->count)] *
            (1 + (is_first ? 0 : world.cold_ns / (double)made_up.turn_ns));
    if (is_first)
        time_ns *= exp(world.first_noise * gaussian(random));
    return (struct made_up_fork){STATUS_OK, time_ns, 10 * MIB,
                                 is_first ? 0 : world.asleep_share * time_ns};
}

static inline int reset_world(void **state)
{
    (void)state;
    world = (struct world){world.whole ? world.whole : noise_load(),
                           world.turns ? world.turns : turns_noise_load(),
                           .terms = {{.on = true}}};
    return 0;
}

/* `costs` are the labels, as in "1,1.2,4". Each of `benchmarks` is a copy of
 * the lab's own under another name. */
static inline void lab_start(const char *costs, made_up_rule *rule,
                             const struct benchmark *benchmarks, size_t count,
                             uint64_t seed)
{
    struct words labels = {0};
    char *specs = NULL;
    words_split(&labels, costs, ",");
    for (size_t i = 0; i < labels.count; i++)
        text_append(&specs, ",", "system:as=%s", labels.items[i]);
    made_up_start("run", specs, rule, seed);
    world.next_fork = random_below(&made_up.random, NOISE_FORKS);
    for (size_t i = 0; i < GREATER(count, 1) * labels.count; i++) {
        size_t index = session_add_case(
            &made_up.session,
            count ? &benchmarks[i / labels.count] : &made_up.benchmark,
            made_up.contenders.items[i % labels.count]);
        struct bench_case *bench = &made_up.result.cases[index];
        json_object_set_new(bench->allocator.environment, "MOCK", json_true());
        if (world.is_program)
            bench->command = text_copy("program");
        if (world.is_program && i + 1 == labels.count)
            bench->in_use = MAYBE_YES;
    }
    if (world.is_scored)
        made_up_add_score();
    words_free(&labels);
    free(specs);
}

/* What came of many races. */
struct tally {
    int races, verdicts[ANSWER_EQUIVALENT + 1];
    int wrong_winners;          /* Another is as fast, or faster. */
    int wrong_bounds;           /* The leaders differ by more than was said. */
    int far_leaders, far_stays; /* At 1.5 times the best, or more. */
    int intervals, held, last_interleaved;
    double seconds, most_seconds, last_forks;
};

static inline double cost_of(const struct case_view *view)
{
    return strtod(view->data->label, NULL);
}

static inline void tally_add(struct tally *tally,
                             const struct benchmark_view *benchmark)
{
    const struct case_view *best = benchmark->best,
                           *last = benchmark->cases[benchmark->case_count - 1];
    double least_other = INFINITY, least_leader = INFINITY, most_leader = 0;
    for (size_t i = 0; i < benchmark->case_count; i++) {
        const struct case_view *view = benchmark->cases[i];
        double truth = cost_of(view) / cost_of(best);
        least_leader =
            view->tied ? fmin(least_leader, cost_of(view)) : least_leader;
        most_leader =
            view->tied ? fmax(most_leader, cost_of(view)) : most_leader;
        if (view == best)
            continue;
        assert_near(pow(view->figure / best->figure, world.is_scored ? -1 : 1),
                    view->relative.value, 1e-9);
        assert_int_equal(view->tied, !(view->relative.low > 1));
        least_other = fmin(least_other, cost_of(view));
        tally->intervals++;
        tally->held +=
            view->relative.low <= truth && truth <= view->relative.high;
    }
    double least = fmin(least_other, cost_of(best));
    struct choice choice = choice_of(benchmark);
    tally->races++;
    tally->verdicts[benchmark->answer.verdict]++;
    tally->wrong_winners += benchmark->answer.verdict == ANSWER_FASTEST &&
                            least_other <= cost_of(best);
    tally->wrong_bounds +=
        most_leader / least_leader - 1 > benchmark->answer.within;
    tally->far_leaders += most_leader >= 1.5 * least;
    tally->far_stays += choice.grounds != GROUNDS_NONE &&
                        cost_of(benchmark->cases[choice.chosen]) >= 1.5 * least;
    tally->last_interleaved += last->interleaved;
    tally->last_forks += (double)last->data->fork_count;
}

/* make bench asks for more than the default. A limit of 0 is the race's own. */
static inline struct tally lab_races(const char *costs, int64_t limit_ns)
{
    const char *asked = getenv("GCBENCH_TEST_RACES");
    uint64_t races = asked ? strtoul(asked, NULL, 10) : 200;
    struct tally tally = {0};
    for (uint64_t seed = 0; seed < races; seed++) {
        lab_start(costs, by_label, NULL, 0, seed);
        race_run(&made_up.session, &(struct question){.limit_ns = limit_ns},
                 world.terms);
        struct analysis analysis;
        analysis_init(&analysis, &made_up.result);
        tally_add(&tally, analysis.benchmarks);
        double seconds = (double)made_up.now_ns / (double)SECOND_NS;
        tally.seconds += seconds / (double)races;
        tally.most_seconds = fmax(tally.most_seconds, seconds);
        analysis_release(&analysis);
        made_up_end();
    }
    tally.last_forks /= (double)races;
    print_message("# %s%s%s: in %d races of %.0f s, %d fastest, %d equivalent, "
                  "%.1f%% wrong winners; %.1f%% of intervals hold\n",
                  costs,
                  world.is_scored               ? ", by a score"
                  : world.terms.interleaving.on ? ""
                                                : ", whole",
                  world.first_noise > 0 ? ", noisy leader" : "", tally.races,
                  tally.seconds, tally.verdicts[ANSWER_FASTEST],
                  tally.verdicts[ANSWER_EQUIVALENT],
                  100.0 * tally.wrong_winners / tally.races,
                  100.0 * tally.held / tally.intervals);
    return tally;
}

#endif
