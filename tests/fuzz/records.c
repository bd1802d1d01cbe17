/* Whatever a worker sends, the fork that it makes can be saved and read back.
 */
#include "harness/process/records.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct intake *intake = intake_new();
    intake->start_ns = 0;
    intake->detailed = true;
    char *text = fuzz_text(data, bytes);
    for (char *rest = text; rest;)
        records_take(intake, strsep(&rest, "\n"));
    free(text);
    intake->fork.round = 0;
    intake_check(intake);
    struct fork fork = intake_take_fork(intake), again;
    intake_free(intake);

    struct error err;
    json_t *json = shape_to_json(&fork_shape, &fork);
    if (!shape_from_json(&fork_shape, shape_init(&fork_shape, &again), json,
                         &err))
        abort();
    json_decref(json);
    shape_release(&fork_shape, &fork);
    shape_release(&fork_shape, &again);
    return 0;
}
