#include "tests/unit/unit.h"

#include "harness/analysis/analysis.h"
#include "harness/analysis/doubts.h"
#include "harness/base/histogram.h"
#include "harness/model/match.h"
#include "harness/model/pauses.h"

TEST(error_is_students_interval)
{
    /* t(0.975, 4) = 2.776445, and the standard deviation is sqrt(2.5). */
    struct summary summary =
        summary_of((double[]){5, 1, NAN, 4, 2, 3}, 6, 0.95);
    assert_int_equal(summary.n, 5);
    assert_near(summary.median, 3, 0);
    assert_near(summary.error, 2.776445 * sqrt(2.5 / 5), 1e-6);
    assert_true(isnan(summary_of((double[]){5}, 1, 0.95).error));
}

/* Cases whose true times are as given, on a machine that drifts widely. */
static void simulate(struct result *result, struct random *random,
                     const double *times, size_t count)
{
    result_init(result, "run");
    result->confidence = 0.95;
    for (size_t i = 0; i < count; i++)
        add_case(result, "classic", brief_format("a%zu", i).text);
    for (int round = 0; round < 10; round++) {
        double drift = exp(gaussian(random) * 0.3);
        for (size_t i = 0; i < count; i++)
            add_fork(&result->cases[i],
                     1e8 * times[i] * drift * exp(0.02 * gaussian(random)));
    }
}

TEST(equal_allocators_are_seldom_told_apart)
{
    struct random random = {3};
    int told_apart = 0, trials = 2000;
    for (int i = 0; i < trials; i++) {
        struct result result;
        struct analysis analysis;
        simulate(&result, &random, (double[]){1, 1, 1, 1, 1}, 5);
        analysis_init(&analysis, &result);
        told_apart += analysis.benchmarks[0].tied_count < 5;
        analysis_release(&analysis);
        result_release(&result);
    }
    assert_in_range(told_apart, 1, trials / 20);
}

TEST(pairing_finds_a_winner_through_drift_and_never_ranks_the_pool)
{
    struct random random = {4};
    struct result result;
    struct analysis analysis;
    simulate(&result, &random, (double[]){1.1, 1, 0.5}, 3);
    free(result.cases[2].allocator.name);
    result.cases[2].allocator.name = text_copy("pool");
    analysis_init(&analysis, &result);
    assert_ptr_equal(analysis.benchmarks[0].best, &analysis.cases[1]);
    assert_int_equal(analysis.benchmarks[0].tied_count, 1);
    assert_near(analysis.cases[0].relative.value, 1.1, 0.03);
    analysis_release(&analysis);
    result_release(&result);
}

static bool warns_of(struct result *result, const char *code)
{
    doubts_add(result, true);
    bool found = false;
    for (size_t i = 0; i < result->warning_count; i++)
        found |= text_equal(result->warnings[i].code, code);
    result_release(result);
    return found;
}

TEST(drift_and_unsettled_warmup_are_noticed_and_noise_is_not)
{
    struct random random = {5};
    for (int real = 0; real <= 1; real++) {
        struct result drifting, cold;
        result_init(&drifting, "run");
        result_init(&cold, "run");
        add_case(&drifting, "classic", "a");
        add_case(&cold, "classic", "a");
        for (int round = 0; round < 10; round++) {
            add_fork(drifting.cases, 1e8 * (1 + 0.03 * round * real +
                                            0.01 * gaussian(&random)));
            struct fork *fork = add_fork(
                cold.cases, 1e8 * (1 + 0.3 * real + 0.01 * gaussian(&random)));
            APPEND_SHAPED(iteration_shape, fork->iterations,
                          fork->iteration_count)
                ->wall_ns = 100000000;
        }
        assert_int_equal(warns_of(&drifting, "drift"), real);
        assert_int_equal(warns_of(&cold, "warmup"), real);
    }
}

TEST(the_governor_and_other_load_are_noticed)
{
    for (int real = 0; real <= 1; real++) {
        struct result result;
        result_init(&result, "run");
        result.machine =
            json_pack("{ss}", "governor", real ? "schedutil" : "performance");
        assert_int_equal(warns_of(&result, "governor"), real);
        result.machine =
            json_pack("{sf}", "other_load_cpus", real ? 0.9 : 0.02);
        assert_int_equal(warns_of(&result, "load"), real);
    }
}

TEST(a_histogram_keeps_its_stated_precision)
{
    struct random random = {6};
    for (int i = 0; i < 3000; i++) {
        struct histogram histogram = {.max_ns = INT64_MAX};
        int64_t ns =
            (int64_t)(random_next(&random) >> (22 + random_below(&random, 42)));
        histogram_add(&histogram, ns);
        int bucket = 0;
        while (!histogram.counts[bucket])
            bucket++;
        assert_near((double)histogram_value_ns(&histogram, bucket), (double)ns,
                    ns < 64 ? 0 : 0.016 * (double)ns);
    }
    struct bucket buckets[] = {{10, 9998}, {500, 1}, {9000, 1}};
    assert_near(buckets_quantile(buckets, 3, 0.999), 10, 0);
    assert_near(buckets_quantile(buckets, 3, 0.9999), 500, 0);
}

TEST(the_worst_window_matches_a_brute_force_search)
{
    enum { SPAN = 200 };
    struct random random = {7};
    for (int trial = 0; trial < 2000; trial++) {
        bool paused[SPAN] = {false};
        struct pause pauses[SPAN];
        size_t count = 0;
        for (int64_t at = random_below(&random, 60); at < SPAN - 20;
             at += random_below(&random, 40)) {
            pauses[count] =
                (struct pause){.measured_at_ns = at,
                               .duration_ns = 1 + random_below(&random, 20)};
            for (int64_t i = 0; i < pauses[count].duration_ns; i++)
                paused[at++] = true;
            count++;
        }
        int64_t window = 1 + random_below(&random, SPAN), worst = 0;
        for (int64_t start = 0; start + window <= SPAN; start++) {
            int64_t sum = 0;
            for (int64_t i = 0; i < window; i++)
                sum += paused[start + i];
            worst = GREATER(worst, sum);
        }
        assert_int_equal(pauses_worst_window_ns(pauses, count, window, SPAN),
                         worst);
    }
    assert_int_equal(pauses_worst_window_ns(NULL, 0, SPAN + 1, SPAN), UNKNOWN);
}

TEST(cases_match_by_their_parameters_in_any_order)
{
    static const char *const params[] = {
        "{\"a\": 1, \"b\": \"x\"}",     "{\"a\": 2, \"b\": \"x\"}",
        "{\"b\": \"x\", \"a\": 1}",     "{\"a\": 1}",
        "{\"a\": \"1\", \"b\": \"x\"}", "{\"a\": 2, \"b\": \"x\"}"};
    struct result result;
    result_init(&result, "run");
    for (size_t i = 0; i < COUNT_OF(params); i++)
        add_case(&result, "classic", i < 5 ? "one" : "other")->params =
            json_loads(params[i], 0, NULL);
    size_t *by_work = result_first_matches(&result, MATCH_THREADS);
    size_t *by_label = result_first_matches(&result, MATCH_LABEL);
    assert_memory_equal(by_work, ((size_t[]){0, 1, 0, 3, 4, 1}),
                        sizeof(size_t[6]));
    assert_memory_equal(by_label, ((size_t[]){0, 1, 0, 3, 4, 5}),
                        sizeof(size_t[6]));
    free(by_work);
    free(by_label);
    result_release(&result);
}

RUN_TESTS(T(cases_match_by_their_parameters_in_any_order),
          T(error_is_students_interval),
          T(equal_allocators_are_seldom_told_apart),
          T(pairing_finds_a_winner_through_drift_and_never_ranks_the_pool),
          T(drift_and_unsettled_warmup_are_noticed_and_noise_is_not),
          T(the_governor_and_other_load_are_noticed),
          T(a_histogram_keeps_its_stated_precision),
          T(the_worst_window_matches_a_brute_force_search))
