#include "harness/model/migration.h"

#include "allocators/catalog.h"
#include "harness/base/text.h"

static void migrate_case(struct result *result, struct bench_case *bench)
{
    bool is_unlabelled = !bench->label;
    if (is_unlabelled)
        bench->label = text_copy(bench->allocator.label);
    if (!bench->command && text_equal(bench->workload, PROGRAM_WORKLOAD_NAME)) {
        const char *command =
            json_string_value(json_object_get(bench->params, "command"));
        bench->command = text_copy(command ? command : "");
    }
    const struct known_allocator *known = catalog_find(bench->allocator.name);
    if (is_unlabelled && !bench->command && known && known->is_libc &&
        json_object_size(bench->allocator.settings) == 0)
        bench->in_use = MAYBE_YES;
    if (!bench->chosen)
        bench->chosen = json_incref(bench->params);
    /* Sample mode did not time releases. */
    const struct fork *fork = case_first_fork(bench);
    if (result->mode == MODE_SAMPLE && fork &&
        fork_first_measured(fork)->releases == UNKNOWN)
        text_replace(&result->metric, "latency_mean_ns");
}

void result_migrate(struct result *result)
{
    for (size_t i = 0; i < result->case_count; i++)
        migrate_case(result, &result->cases[i]);
    for (size_t i = 0; i < result->comparison_count; i++) {
        struct comparison *row = &result->comparisons[i];
        if (!row->benchmark)
            row->benchmark = text_copy(row->workload);
        if (row->time == JUDGED_UNKNOWN && row->pairs != UNKNOWN &&
            text_equal(row->metric, "time"))
            row->time = text_equal(row->workload, PROGRAM_WORKLOAD_NAME)
                            ? JUDGED_WALL_TIME
                            : JUDGED_CPU_TIME;
    }
}
