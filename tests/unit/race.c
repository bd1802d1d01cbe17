/* The race's decisions, on made-up timings and on recorded noise. */
#include "harness/analysis/scorecard.h"
#include "tests/unit/race_lab.h"

static double share_ending(enum answer_verdict verdict, const char *costs)
{
    struct tally tally = lab_races(costs, 0);
    return (double)tally.verdicts[verdict] / tally.races;
}

/* With 2, 4 and 9 contenders: equal, close, and spread as mallocs are. */
static void check_error_rates(void)
{
    static const char *const fields[] = {"1,1.0",
                                         "1,1.03",
                                         "1,1.5",
                                         "1,1.0,1.00,1.000",
                                         "1,1.08,1.3,3",
                                         "1,1.02,1.15,1.5",
                                         "1,1.0,1.02,1.1,1.2,1.3,2,3,1.5"};
    world.is_program = true;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        struct tally tally = lab_races(fields[i], 0);
        assert_true(tally.wrong_winners <= 0.05 * tally.races);
        assert_true(tally.wrong_bounds <= 0.05 * tally.races);
        assert_true(tally.held >= 0.93 * tally.intervals);
        assert_int_equal(tally.far_stays, 0);
    }
}

TEST(error_rates_hold_in_turns)
{
    check_error_rates();
}

TEST(error_rates_hold_with_a_noisy_leader)
{
    world.first_noise = 0.1;
    check_error_rates();
}

TEST(error_rates_hold_for_a_score_in_whole_rounds)
{
    world.is_scored = true;
    check_error_rates();
    assert_int_equal(lab_races("1,1.05", 0).last_interleaved, 0);
    /* An equal pair uses all of its time. */
    assert_in_range((int)lab_races("1,1.0", 0).most_seconds, 85, 90);
}

TEST(a_race_that_is_cut_short_advises_no_slow_malloc)
{
    world.is_program = true;
    for (int64_t seconds = 1; seconds <= 9; seconds += 2)
        assert_int_equal(lab_races("1,1.1,1.5", seconds * SECOND_NS).far_stays,
                         0);
}

TEST(slow_losers_leave_the_leaders_time_for_an_answer)
{
    struct tally tally = lab_races("5,4.5,4,3.5,1.08,1", 0);
    assert_true(tally.verdicts[ANSWER_FASTEST] >= 0.975 * tally.races);
    assert_int_equal(tally.far_leaders, 0);
}

TEST(a_gap_just_past_the_margin_is_seldom_called_equivalent)
{
    assert_true(share_ending(ANSWER_EQUIVALENT, "1,1.051") <= 0.05);
    world.terms.interleaving.on = false;
    assert_true(share_ending(ANSWER_EQUIVALENT, "1,1.051") <= 0.05);
}

TEST(turns_settle_a_gap_near_the_margin_and_an_equal_pair)
{
    assert_true(share_ending(ANSWER_UNDECIDED, "1,1.045") <= 0.1);
    assert_true(share_ending(ANSWER_EQUIVALENT, "1,1.0") >= 0.9);
}

TEST(a_far_loser_leaves_after_the_screen)
{
    struct tally tally = lab_races("1,1.2,4", 0);
    assert_true(tally.verdicts[ANSWER_FASTEST] >= 0.95 * tally.races);
    assert_true(tally.last_forks < 3.1);
    assert_true(tally.most_seconds <= 90);
}

TEST(more_than_fit_in_one_round_take_turns_by_and_by)
{
    struct tally tally =
        lab_races("1,1.1,1.10,1.11,1.12,1.13,1.14,1.15,1.16,1.17,1.18", 0);
    assert_true(tally.verdicts[ANSWER_FASTEST] >= 0.9 * tally.races);
}

TEST(a_gain_that_only_turns_show_names_no_winner)
{
    world.cold_ns = 1.5 * MS_NS;
    assert_true(share_ending(ANSWER_FASTEST, "1,1.0") <= 0.02);
    world.cold_ns = 4 * MS_NS;
    assert_true(share_ending(ANSWER_FASTEST, "1,1.0") <= 0.02);
}

TEST(a_case_that_sleeps_takes_no_turns_and_loses)
{
    world.asleep_share = 1 - 1 / 1.4;
    struct tally tally = lab_races("1,1.4", 0);
    assert_int_equal(tally.last_interleaved, 0);
    assert_int_equal(tally.wrong_winners, 0);
    assert_int_equal(tally.verdicts[ANSWER_FASTEST], tally.races);
}

TEST(a_threshold_is_settled_sooner_than_a_winner)
{
    double seconds = lab_races("1,1.03", 0).seconds;
    world.terms.threshold = 1.3;
    assert_true(lab_races("1,1.03", 0).seconds < seconds / 2);
}

/* The second does under a third of its work when it takes turns. */
static struct made_up_fork cut_short(const struct spec *spec,
                                     struct random *random)
{
    bool is_cut = made_up.turn_ns > 0 && text_equal(spec->label, "1.0");
    return (struct made_up_fork){STATUS_OK,
                                 LAB_FORK_NS * exp(0.1 * gaussian(random)) *
                                     (is_cut ? 0.3 : 1),
                                 10 * MIB};
}

TEST(a_round_in_which_a_program_did_less_is_dropped)
{
    world.is_program = true;
    lab_start("1,1.0", cut_short, NULL, 0, 1);
    race_run(&made_up.session, &(struct question){0}, world.terms);
    assert_int_equal(made_up.result.cases->interleaving_count, 0);
    assert_true(made_up.result.cases->fork_count > 10);
    made_up_end();
}

/* A benchmark that asks for two iterations takes five times as long. */
static struct made_up_fork by_benchmark(const struct spec *spec,
                                        struct random *random)
{
    struct made_up_fork fork = by_label(spec, random);
    fork.time_ns *= made_up.iterations == 2 ? 1 : 0.2;
    return fork;
}

TEST(a_suite_holds_turns_against_their_own_benchmark_and_covers_the_mean)
{
    enum { SUITES = 200 };
    static const char *const names[] = {"classic", "churn", "cache", "burst"};
    struct benchmark benchmarks[COUNT_OF(names)];
    int set_aside = 0, in_turns = 0, held = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        benchmarks[i] = (struct benchmark){
            .name = names[i], .threads = 1, .iterations = 1 + i % 2};
    for (uint64_t seed = 0; seed < SUITES; seed++) {
        lab_start("1,1.04", by_benchmark, benchmarks, COUNT_OF(names), seed);
        race_run(&made_up.session, &(struct question){0}, world.terms);
        const struct interleaving *runs = made_up.result.cases->interleavings;
        in_turns += runs != NULL;
        set_aside += runs && runs->set_aside;
        struct analysis analysis;
        struct scorecard card;
        analysis_init(&analysis, &made_up.result);
        scorecard_init(&card, &analysis, analysis.cost);
        struct ratio overall = card.overall.ranking.standings[1].relative;
        held += overall.low <= 1.04 && 1.04 <= overall.high;
        scorecard_release(&card);
        analysis_release(&analysis);
        made_up_end();
    }
    print_message("# %d of %d suites' intervals hold\n", held, SUITES);
    assert_in_range(in_turns, SUITES * 3 / 4, SUITES);
    assert_in_range(set_aside, 0, SUITES * 15 / 100);
    assert_in_range(held, SUITES * 93 / 100, SUITES);
}

#define FRESH(test) cmocka_unit_test_setup(test, reset_world)

RUN_TESTS(
    FRESH(error_rates_hold_in_turns),
    FRESH(error_rates_hold_with_a_noisy_leader),
    FRESH(error_rates_hold_for_a_score_in_whole_rounds),
    FRESH(a_race_that_is_cut_short_advises_no_slow_malloc),
    FRESH(slow_losers_leave_the_leaders_time_for_an_answer),
    FRESH(a_gap_just_past_the_margin_is_seldom_called_equivalent),
    FRESH(turns_settle_a_gap_near_the_margin_and_an_equal_pair),
    FRESH(a_far_loser_leaves_after_the_screen),
    FRESH(more_than_fit_in_one_round_take_turns_by_and_by),
    FRESH(a_gain_that_only_turns_show_names_no_winner),
    FRESH(a_case_that_sleeps_takes_no_turns_and_loses),
    FRESH(a_threshold_is_settled_sooner_than_a_winner),
    FRESH(a_round_in_which_a_program_did_less_is_dropped),
    FRESH(a_suite_holds_turns_against_their_own_benchmark_and_covers_the_mean))
