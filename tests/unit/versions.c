/* Settings that only some versions of a malloc read. */
#include "allocators/catalog.h"
#include "harness/resolve/acceptance.h"
#include "tests/unit/unit.h"

static bool reads(const char *name, const char *version, const char *variable)
{
    struct error err;
    return acceptance_check_version(catalog_find(name), version, variable,
                                    &err);
}

TEST(a_setting_is_refused_by_the_versions_that_ignore_it)
{
    static const char *const rows[][4] = {
        /* An allocator, a setting, a version that reads it and one that does
           not. */
        {"system", "GLIBC_TUNABLES=glibc.malloc.hugetlb=1", "2.35", "2.9"},
        {"system", "GLIBC_TUNABLES=glibc.malloc.tcache_max=0x1000", "2.42",
         "2.41"},
        {"system", "GLIBC_TUNABLES=glibc.malloc.mxfast=0", "2.42", "2.43"},
        {"mimalloc", "MIMALLOC_ABANDONED_PAGE_PURGE=1", "2.2.4", "3.0.3"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_true(reads(rows[i][0], rows[i][2], rows[i][1]));
        assert_false(reads(rows[i][0], rows[i][3], rows[i][1]));
    }
    assert_true(
        reads("system", "2.36", "GLIBC_TUNABLES=glibc.malloc.tcache_max=512"));
}

RUN_TESTS(T(a_setting_is_refused_by_the_versions_that_ignore_it))
