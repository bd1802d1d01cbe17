/* A key of a SPEC may have several values. */
#include "harness/resolve/spec_list.h"
#include "tests/unit/unit.h"

static void expect(const char *list, const char *expected)
{
    struct words specs = {0};
    spec_list_expand(&specs, list, 100);
    char *joined = NULL;
    for (size_t i = 0; i < specs.count; i++)
        text_append(&joined, " ", "%s", specs.items[i]);
    assert_string_equal(joined, expected);
    free(joined);
    words_free(&specs);
}

TEST(a_bare_value_sweeps_the_key_before_it)
{
    expect("bdwgc:heap=2x,3x", "bdwgc:heap=2x bdwgc:heap=3x");
    expect("bdwgc:heap=2x, 64MB,Mimalloc",
           "bdwgc:heap=2x bdwgc:heap=64MB Mimalloc");
    expect("bdwgc:heap=2x,3x:batch=0,1",
           "bdwgc:heap=2x:batch=0 bdwgc:heap=2x:batch=1 bdwgc:heap=3x:batch=0 "
           "bdwgc:heap=3x:batch=1");
}

TEST(what_may_name_an_allocator_is_no_value)
{
    expect("bdwgc:heap=2x,./a.so,all,boehm", "bdwgc:heap=2x ./a.so all boehm");
    expect("bdwgc:heap=2x,mimaloc", "bdwgc:heap=2x mimaloc");
    expect("system,3x", "system 3x");
    expect("system:as=a,b", "system:as=a b");
    expect("system:env=A=1,2", "system:env=A=1 2");
    expect("system:env=A=1\\,2", "system:env=A=1\\,2");
}

TEST(a_vast_sweep_stops_just_past_the_limit)
{
    char *list = text_copy("system");
    for (int key = 0; key < 60; key++)
        text_append(&list, ":", "k%d=1,2,3", key);
    struct words specs = {0};
    spec_list_expand(&specs, list, 100);
    assert_int_equal(specs.count, 101);
    words_free(&specs);
    free(list);
}

RUN_TESTS(T(a_bare_value_sweeps_the_key_before_it),
          T(what_may_name_an_allocator_is_no_value),
          T(a_vast_sweep_stops_just_past_the_limit))
