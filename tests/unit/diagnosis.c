/* Verdicts on the saved readings of real soaks, so that no clock is involved.
 * The programs are those of tests/programs. */
#include "harness/analysis/findings/diagnose.h"
#include "harness/model/result_file.h"
#include "tests/unit/unit.h"

static struct result soaks;

/* Of the program that was given this argument. */
static const struct diagnosis *diagnosis_of(const char *argument)
{
    struct error err;
    if (soaks.case_count == 0)
        assert_true(result_load(&soaks, "tests/data/soak-readings.json", &err));
    struct bench_case *bench = soaks.cases;
    while (!text_equal(strchr(bench->command, ' ') + 1, argument))
        assert_true(++bench < soaks.cases + soaks.case_count);
    diagnose_case(bench, GIB, soaks.confidence);
    return bench->diagnosis;
}

TEST(a_cache_that_has_filled_is_stable)
{
    assert_int_equal(diagnosis_of("cache")->verdict, DIAGNOSIS_STABLE);
}

/* Each millisecond, three blocks of 2,000 bytes become holes. */
TEST(a_fragmenting_heap_grows_in_its_holes)
{
    const struct diagnosis *diagnosis = diagnosis_of("fragment");
    assert_int_equal(diagnosis->verdict, DIAGNOSIS_ALLOCATOR_GROWTH);
    assert_int_equal(diagnosis->part, GROWING_HOLES);
    assert_near(diagnosis->growth_bytes_per_second, 6e6, 0.6e6);
}

TEST(a_block_that_is_only_now_being_filled_is_no_leak)
{
    const struct diagnosis *diagnosis = diagnosis_of("filling");
    assert_int_equal(diagnosis->verdict, DIAGNOSIS_INCONCLUSIVE);
    assert_non_null(strstr(diagnosis->message, "still filling"));
}

/* Each millisecond, it fills a row of 8,192 bytes. */
TEST(a_table_that_doubles_after_an_early_peak_is_a_leak)
{
    const struct diagnosis *diagnosis = diagnosis_of("doubling");
    assert_int_equal(diagnosis->verdict, DIAGNOSIS_PROGRAM_LEAK);
    assert_int_equal(diagnosis->part, GROWING_LIVE);
    assert_near(diagnosis->growth_bytes_per_second, 8.192e6, 0.8e6);
}

RUN_TESTS(T(a_cache_that_has_filled_is_stable),
          T(a_fragmenting_heap_grows_in_its_holes),
          T(a_block_that_is_only_now_being_filled_is_no_leak),
          T(a_table_that_doubles_after_an_early_peak_is_a_leak))
