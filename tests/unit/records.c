/* What a worker sends is checked as a saved file would be. */
#include "tests/unit/unit.h"

#include "harness/process/records.h"

/* The fork that these lines make; the caller releases it. */
static struct fork fork_of(const char *lines)
{
    struct intake *intake = intake_new();
    intake->start_ns = 1000;
    intake->fork.round = 0;
    char *copy = text_copy(lines);
    for (char *rest = copy; rest;)
        records_take(intake, strsep(&rest, "\n"));
    free(copy);
    intake_check(intake);
    struct fork fork = intake_take_fork(intake);
    intake_free(intake);
    return fork;
}

static bool reads_back(const struct fork *fork)
{
    struct error err;
    struct fork again;
    json_t *json = shape_to_json(&fork_shape, fork);
    bool ok = shape_from_json(&fork_shape, shape_init(&fork_shape, &again),
                              json, &err);
    json_decref(json);
    shape_release(&fork_shape, &again);
    return ok;
}

TEST(good_records_fill_the_fork)
{
    struct fork fork = fork_of("iteration\twarmup=0\twall_ns=70\n"
                               "iteration+\tops=5\tcollections=-1\n"
                               "vitals\tat_ns=1500\trss_bytes=9\n"
                               "done");
    assert_int_equal(fork.status, STATUS_OK);
    assert_int_equal(fork.iterations[0].wall_ns, 70);
    assert_int_equal(fork.iterations[0].ops, 5);
    assert_int_equal(fork.vitals[0].at_ns, 500);
    shape_release(&fork_shape, &fork);
}

TEST(a_wrong_record_is_named_and_the_fork_still_reads_back)
{
    static const char *const cases[][2] = {
        {"iteration\twal_ns=70", "wal_ns: no such field"},
        {"iteration\twall_ns=7ms", "wall_ns: expected a whole number"},
        {"iteration\twall_ns=-70", "wall_ns: expected a whole number"},
        {"iteration\twall_ns=9007199254740992", "wall_ns: expected"},
        {"iteration\twall_ns=1\twarmup=yes", "warmup: expected 0 or 1"},
        {"iteration\tops=5", "iterations[0].wall_ns: missing"},
        {"iteration\twall_ns=1\nphase\tname=a", "phases[0].wall_ns: missing"},
        {"iteration+\tops=5", "no iteration record came before"},
        {"iterashun\twall_ns=70", "no such kind"},
        {"fork\titerations=3", "a record cannot set it"},
        {"pause\tat_ns=5\tduration_ns=1", "CLOCK_MONOTONIC"},
        {"pause\tat_ns=1500", "duration_ns: missing"},
        {"holder\tlive_bytes=1", "holders[0].name: missing"},
        {"hello\tprotocol=2", "speaks version 2"},
        {"fail\tstatus=interrupted\tmessage=x", "is no failure"},
        {"fork\tstatus=oom", "only a 'fail' record"},
        {"pause\tat_ns=1500\tduration_ns=9\npause\tat_ns=1505\tduration_ns=1",
         "before the last one has ended"},
        {"pause\tat_ns=1500\tduration_ns=9000000000000000", "in the future"},
        {"fail\tstatus=sad\tmessage=x", "'sad' is not one of"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fork fork = fork_of(cases[i][0]);
        assert_int_equal(fork.status, STATUS_INVALID);
        if (!strstr(fork.message, cases[i][1]))
            fail_msg("no '%s' in: %s", cases[i][1], fork.message);
        assert_true(reads_back(&fork));
        shape_release(&fork_shape, &fork);
    }
}

TEST(a_failure_in_mid_report_keeps_its_own_cause)
{
    struct fork fork = fork_of("iteration\twall_ns=1\nphase\tname=a\n"
                               "fail\tstatus=oom\tmessage=no\troom");
    assert_int_equal(fork.status, STATUS_OOM);
    assert_string_equal(fork.message, "no\troom");
    assert_true(reads_back(&fork));
    shape_release(&fork_shape, &fork);
}

RUN_TESTS(T(good_records_fill_the_fork),
          T(a_wrong_record_is_named_and_the_fork_still_reads_back),
          T(a_failure_in_mid_report_keeps_its_own_cause))
