/* The race's decisions, on made-up timings and on recorded noise. */
#include "harness/run/race.h"
#include "harness/analysis/analysis.h"
#include "tests/unit/made_up.h"
#include "tests/unit/noise.h"
#include "tests/unit/unit.h"

/* Each allocator takes as long as its label says, times the next recorded fork.
 */
static struct world {
    const struct noise *recorded;
    size_t next_fork;
    double cold_ns;      /* What every label but "1" pays for each turn. */
    double asleep_share; /* Of every other label. */
    double shared_ns;
} world;

/* Now and then a side is charged for a stall of the whole machine. */
static double noise_in_turns(struct random *random, bool is_first_label)
{
    double stall = random_below(random, 30) == 0 ? 1.3 : 1;
    double cold = is_first_label ? 0 : world.cold_ns / (double)made_up.slice_ns;
    return exp(0.02 * gaussian(random)) * stall * (1 + cold);
}

/* Sides in turns meet one fork's noise, and a little of their own. */
static struct made_up_fork by_label(const struct spec *spec,
                                    struct random *random)
{
    double cost = strtod(spec->label, NULL);
    if (!made_up.is_later)
        world.shared_ns =
            world.recorded->cpu_ns[world.next_fork++ % NOISE_FORKS];
    double time_ns = cost * world.shared_ns * (4e8 / world.recorded->cpu_ns[0]);
    bool is_first_label = text_equal(spec->label, "1");
    if (made_up.slice_ns > 0)
        time_ns *= noise_in_turns(random, is_first_label);
    return (struct made_up_fork){STATUS_OK, time_ns, 10 * MIB,
                                 is_first_label ? 0
                                                : world.asleep_share * time_ns};
}

struct outcome {
    enum answer_verdict verdict;
    size_t best;
    struct ratio last_over_best;
    int covered,
        intervals; /* Of the table's ratios, against the labels' quotients. */
    size_t last_forks, first_runs;
    int64_t elapsed_ns;
};

static struct outcome race(const char *specs, bool interleaves, uint64_t seed)
{
    made_up_start("run", specs, by_label, seed);
    world.next_fork = random_below(&made_up.random, NOISE_FORKS);
    for (size_t i = 0; i < made_up.contenders.count; i++)
        session_add_case(&made_up.session, &made_up.benchmark,
                         made_up.contenders.items[i]);
    race_run(&made_up.session, &(struct question){0},
             (struct interleave_choice){interleaves});

    struct analysis analysis;
    analysis_init(&analysis, &made_up.result);
    const struct case_view *last =
        &analysis.cases[made_up.result.case_count - 1];
    const struct bench_case *first = made_up.result.cases;
    struct outcome outcome = {
        analysis.benchmarks->answer.verdict,
        (size_t)(analysis.benchmarks->best - analysis.cases),
        last->relative,
        0,
        0,
        last->data->fork_count,
        first->interleaving_count ? first->interleavings->run_count : 0,
        made_up.now_ns};
    const struct case_view *best = analysis.benchmarks->best;
    for (const struct case_view *view = analysis.cases; view <= last; view++) {
        double truth =
            strtod(view->data->label, NULL) / strtod(best->data->label, NULL);
        assert_near(view->figure / best->figure, view->relative.value, 1e-9);
        assert_true(view->relative.value >= 1);
        outcome.intervals += view != best;
        outcome.covered += view != best && view->relative.low <= truth &&
                           truth <= view->relative.high;
    }
    analysis_release(&analysis);
    made_up_end();
    return outcome;
}

static int reset_world(void **state)
{
    (void)state;
    static const struct noise *recorded;
    if (!recorded)
        recorded = noise_load();
    world = (struct world){recorded};
    return 0;
}

/* make bench asks for more. */
static int trials(void)
{
    const char *asked = getenv("GCBENCH_TEST_RACES");
    return asked ? (int)strtol(asked, NULL, 10) : 200;
}

static double share_ending(enum answer_verdict verdict, const char *specs,
                           bool interleaves)
{
    int count = 0;
    for (int seed = 0; seed < trials(); seed++)
        count += race(specs, interleaves, (uint64_t)seed).verdict == verdict;
    print_message("%s, %s: %s in %d of %d\n", specs,
                  interleaves ? "interleaved" : "whole forks",
                  answer_names[verdict], count, trials());
    return (double)count / trials();
}

TEST(slow_losers_leave_the_leaders_time_for_an_answer)
{
    assert_true(share_ending(ANSWER_FASTEST,
                             "system:as=5,system:as=4.5,system:as=4,system:as="
                             "3.5,system:as=1.08,system:as=1",
                             true) >= 0.975);
}

TEST(equal_cases_seldom_give_a_winner)
{
    assert_true(share_ending(ANSWER_FASTEST, "system:as=1,system:as=1.0",
                             false) <= 0.05);
    assert_true(share_ending(ANSWER_FASTEST, "system:as=1,system:as=1.0",
                             true) <= 0.05);
}

TEST(a_gap_just_past_the_margin_is_seldom_called_equivalent)
{
    assert_true(share_ending(ANSWER_EQUIVALENT, "system:as=1,system:as=1.051",
                             false) <= 0.05);
    assert_true(share_ending(ANSWER_EQUIVALENT, "system:as=1,system:as=1.051",
                             true) <= 0.05);
}

TEST(interleaving_settles_a_gap_near_the_margin)
{
    assert_true(share_ending(ANSWER_UNDECIDED, "system:as=1,system:as=1.045",
                             true) <= 0.1);
}

TEST(interleaving_settles_an_equal_pair)
{
    assert_true(share_ending(ANSWER_EQUIVALENT, "system:as=1,system:as=1.0",
                             true) >= 0.9);
}

TEST(clear_losers_leave_early_and_the_interval_holds)
{
    int held = 0, won = 0;
    size_t loser_forks = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct outcome outcome =
            race("system:as=1,system:as=1.2,system:as=4", true, seed);
        won += outcome.verdict == ANSWER_FASTEST && outcome.best == 0;
        held +=
            outcome.last_over_best.low < 4 && 4 < outcome.last_over_best.high;
        loser_forks += outcome.last_forks;
        assert_true(outcome.elapsed_ns < 95 * SECOND_NS);
    }
    assert_in_range(won, 95, 100);
    assert_in_range(held, 95, 100);
    assert_in_range(loser_forks, 500, 900);
}

TEST(the_tables_intervals_cover_the_truth_however_the_race_stops)
{
    static const char *const fields[] = {
        "system:as=1,system:as=1.08,system:as=1.3,system:as=3",
        "system:as=1,system:as=1.02,system:as=1.15"};
    for (size_t i = 0; i < 2 * COUNT_OF(fields); i++) {
        int covered = 0, intervals = 0;
        for (int seed = 0; seed < trials(); seed++) {
            struct outcome outcome = race(fields[i / 2], i % 2, (uint64_t)seed);
            covered += outcome.covered;
            intervals += outcome.intervals;
        }
        print_message("%s, %s: covered %.1f%% in races of %d\n", fields[i / 2],
                      i % 2 ? "interleaved" : "whole forks",
                      100.0 * covered / intervals, trials());
        assert_true(covered >= 0.93 * intervals);
    }
}

TEST(a_gain_that_only_slices_show_names_no_winner)
{
    world.cold_ns = 1.5 * MS_NS;
    assert_true(share_ending(ANSWER_FASTEST, "system:as=1,system:as=1.0",
                             true) <= 0.02);
}

TEST(a_case_that_sleeps_is_not_interleaved_and_loses)
{
    world.asleep_share = 1 - 1 / 1.4;
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct outcome outcome = race("system:as=1,system:as=1.4", true, seed);
        assert_int_equal(outcome.first_runs, 0);
        assert_int_equal(outcome.verdict, ANSWER_FASTEST);
        assert_int_equal(outcome.best, 0);
    }
}

/* The second benchmark, which asks for two iterations, takes five times as
 * long. */
static struct made_up_fork by_benchmark(const struct spec *spec,
                                        struct random *random)
{
    struct made_up_fork fork = by_label(spec, random);
    fork.time_ns *= made_up.iterations == 2 ? 1 : 0.2;
    return fork;
}

TEST(turns_in_a_suite_are_held_against_their_own_benchmark_only)
{
    int set_aside = 0, in_turns = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        made_up_start("run", "system:as=1,system:as=1.04", by_benchmark, seed);
        world.next_fork = random_below(&made_up.random, NOISE_FORKS);
        struct benchmark other = made_up.benchmark;
        other.name = "churn";
        other.iterations = 2;
        for (size_t i = 0; i < 4; i++)
            session_add_case(&made_up.session,
                             i < 2 ? &made_up.benchmark : &other,
                             made_up.contenders.items[i % 2]);
        race_run(&made_up.session, &(struct question){0},
                 (struct interleave_choice){true});
        const struct interleaving *runs = made_up.result.cases->interleavings;
        in_turns += runs != NULL;
        set_aside += runs && runs->set_aside;
        made_up_end();
    }
    assert_in_range(in_turns, 15, 20);
    assert_in_range(set_aside, 0, 3);
}

#define FRESH(test) cmocka_unit_test_setup(test, reset_world)

RUN_TESTS(FRESH(turns_in_a_suite_are_held_against_their_own_benchmark_only),
          FRESH(slow_losers_leave_the_leaders_time_for_an_answer),
          FRESH(equal_cases_seldom_give_a_winner),
          FRESH(a_gap_just_past_the_margin_is_seldom_called_equivalent),
          FRESH(interleaving_settles_an_equal_pair),
          FRESH(interleaving_settles_a_gap_near_the_margin),
          FRESH(clear_losers_leave_early_and_the_interval_holds),
          FRESH(the_tables_intervals_cover_the_truth_however_the_race_stops),
          FRESH(a_gain_that_only_slices_show_names_no_winner),
          FRESH(a_case_that_sleeps_is_not_interleaved_and_loses))
