/* Who is blamed when checksums differ. */
#include "tests/unit/made_up.h"
#include "tests/unit/unit.h"

static bool referee_works;

static struct made_up_fork jemalloc_lies(const struct spec *spec,
                                         struct random *random)
{
    (void)random;
    if (spec->known->backend->is_reference && !referee_works)
        return (struct made_up_fork){STATUS_CRASHED, 1e6, 1e6};
    return (struct made_up_fork){
        STATUS_OK, 1e6, 1e6,
        .checksum = text_equal(spec->name, "jemalloc") ? "bad" : "good"};
}

/* One letter for each case, in every order of forks: o for ok, i for invalid.
 */
static void expect(const char *specs, const char *statuses)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        made_up_start("run", specs, jemalloc_lies, seed);
        for (size_t i = 0; i < made_up.contenders.count; i++)
            session_add_case(&made_up.session, &made_up.benchmark,
                             made_up.contenders.items[i]);
        session_run_round(&made_up.session, NULL, made_up.result.case_count, 0,
                          false);
        for (size_t i = 0; statuses[i]; i++)
            assert_int_equal(status_names[made_up.result.cases[i].status][0],
                             statuses[i]);
        made_up_end();
    }
}

TEST(the_reference_decides_even_against_a_majority)
{
    referee_works = true;
    expect("jemalloc,system", "io");
    expect("jemalloc,jemalloc:as=twin,system", "iio");
}

TEST(without_it_most_libraries_decide)
{
    referee_works = false;
    expect("jemalloc,system,mimalloc", "ioo");
    expect("jemalloc,jemalloc:as=twin,system", "iii");
}

RUN_TESTS(T(the_reference_decides_even_against_a_majority),
          T(without_it_most_libraries_decide))
