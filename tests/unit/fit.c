/* The size that a command line without one gets. */
#include "harness/run/fit.h"
#include "tests/unit/unit.h"

static void expect(uint64_t available_bytes, const char *flag)
{
    struct plan_request request = {.warmup = UNKNOWN,
                                   .iterations = UNKNOWN,
                                   .warmup_ns = UNKNOWN,
                                   .iteration_ns = UNKNOWN,
                                   .available_bytes = available_bytes};
    words_add(&request.workloads, "classic");
    char *warning = fit_default_size(&request, &(struct run_settings){0});
    if (flag) {
        assert_non_null(warning);
        assert_memory_equal(warning, flag, strlen(flag));
    } else {
        assert_null(warning);
    }
    free(warning);
    plan_request_release(&request);
}

/* On an ARM kernel with 64 MB, just over three times the live data of boehm is
 * available, and the kernel kills bdwgc on it. */
TEST(the_default_size_leaves_room_for_an_untuned_collector)
{
    uint64_t node_bytes = 2 * sizeof(void *) + 2 * sizeof(int32_t);
    uint64_t boehm_live_bytes = node_bytes << 19;
    expect(3 * boehm_live_bytes + MIB, "--preset=0xbench ");
    expect(5 * boehm_live_bytes, "--preset=boehm ");
    expect(1024 * MIB, NULL);
    expect(4 * MIB, "--live=256K ");
}

RUN_TESTS(T(the_default_size_leaves_room_for_an_untuned_collector))
