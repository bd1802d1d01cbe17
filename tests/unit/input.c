#include "tests/unit/unit.h"

#include "harness/resolve/spec.h"
#include "harness/workload/workload.h"

static struct error err;

TEST(sizes_are_read_as_people_write_them)
{
    static const char *const good[] = {"64M",     "64MB",    "64MiB",
                                       "64m",     "64 mb",   "65536k",
                                       "0.0625G", "67108864"};
    static const char *const bad[] = {"",     "M",    "-1",      "+1",
                                      "1e3",  "0x10", "nan",     "1.5",
                                      "64MM", "1,5G", "9999999T"};
    uint64_t bytes;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(units_parse_bytes(good[i], &bytes, &err));
        assert_int_equal(bytes, 64 * MIB);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(units_parse_bytes(bad[i], &bytes, &err));
}

TEST(times_need_a_unit_and_counts_are_whole)
{
    uint64_t value;
    assert_true(units_parse_time("1.5MIN", &value, &err));
    assert_int_equal(value, 90 * SECOND_NS);
    assert_true(units_parse_time("0", &value, &err));
    assert_false(units_parse_time("5", &value, &err));
    assert_false(units_parse_count("1.000", &value, &err));
    assert_false(units_parse_count("9007199254740992", &value, &err));
}

TEST(exact_forms_read_back)
{
    struct random random = {1};
    for (int i = 0; i < 20000; i++) {
        uint64_t value = (uint64_t)random_below(&random, 5000)
                         << random_below(&random, 40),
                 back;
        assert_true(
            units_parse_bytes(units_exact_bytes(value).text, &back, &err));
        assert_int_equal(back, value);
        value = random_below(&random, 5000) *
                (uint64_t)pow(10, random_below(&random, 12));
        assert_true(
            units_parse_time(units_exact_time(value).text, &back, &err));
        assert_int_equal(back, value);
    }
}

TEST(numbers_are_rounded_for_reading)
{
    assert_string_equal(units_number(1234567.8).text, "1,234,568");
    assert_string_equal(units_number(99.96).text, "100");
    assert_string_equal(units_number(-0.5).text, "-0.500");
    assert_string_equal(units_count(-123456).text, "-123,456");
    assert_string_equal(units_bytes(1536).text, "1.50 KiB");
    assert_string_equal(units_time(2.5e6).text, "2.50 ms");
}

TEST(any_escaped_label_survives_a_list_of_specs)
{
    struct random random = {2};
    for (int i = 0; i < 2000; i++) {
        char label[12] = "";
        for (size_t j = 0, length = 1 + random_below(&random, 10); j < length;
             j++)
            label[j] = "a,:\\=\"$'"[random_below(&random, 8)];
        char *escaped = spec_escape(label),
             *list = text_format("pool:as=%s,system", escaped);
        struct words specs = {0};
        spec_split(&specs, list, ',');
        assert_int_equal(specs.count, 2);
        struct spec spec;
        assert_true(spec_parse(&spec, specs.items[0], &err));
        assert_string_equal(spec.label, label);
        spec_release(&spec);
        words_free(&specs);
        free(escaped);
        free(list);
    }
}

TEST(specs_that_contradict_themselves_are_refused)
{
    static const char *const bad[] = {"bdwgc:heap=2M:heap=4M",
                                      "bdwgc:heap=2x:max-heap=4M",
                                      "bdwgc:heap=0x",
                                      "bdwgc:initial-heap=8M:max-heap=4M",
                                      "bdwgc:batch",
                                      "bdwgc:",
                                      "pool:lib=a.so",
                                      "system:prefix=x",
                                      "a.so:lib=b.so",
                                      "system:env=A",
                                      "system:env=LD_PRELOAD=a",
                                      "system:as=a\nb",
                                      "system:as=\xff",
                                      "jemalloc:a=b\\,c"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct spec spec;
        if (spec_parse(&spec, bad[i], &err))
            fail_msg("accepted %s", bad[i]);
        spec_release(&spec);
    }
}

TEST(a_parameter_name_has_one_type_everywhere)
{
    for (const struct workload *const *a = workload_list; *a; a++) {
        for (const struct param *param = (*a)->params; param->name; param++) {
            assert_true(param->offset < sizeof(struct workload_config));
            for (const struct workload *const *b = workload_list; *b; b++) {
                const struct param *twin =
                    param_find((*b)->params, param->name);
                assert_true(!twin || twin->type == param->type);
            }
        }
    }
}

RUN_TESTS(T(sizes_are_read_as_people_write_them),
          T(times_need_a_unit_and_counts_are_whole), T(exact_forms_read_back),
          T(numbers_are_rounded_for_reading),
          T(any_escaped_label_survives_a_list_of_specs),
          T(specs_that_contradict_themselves_are_refused),
          T(a_parameter_name_has_one_type_everywhere))
