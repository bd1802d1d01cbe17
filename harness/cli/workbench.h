/* What every measuring command needs around its own logic: the plan, the
 * allocators, the session, progress, outputs and the exit status. */
#ifndef GCBENCH_CLI_WORKBENCH_H
#define GCBENCH_CLI_WORKBENCH_H

#include "harness/cli/command.h"
#include "harness/cli/outputs.h"
#include "harness/cli/progress.h"
#include "harness/plan/plan.h"
#include "harness/run/interleave.h"

struct workbench {
    struct options *options;
    struct run_settings settings;
    struct interleave_choice interleaving;
    struct compiled_trace trace;
    struct plan plan;
    struct contenders contenders;
    struct outputs outputs;
    struct progress progress;
    struct result result;
    struct session session;
    bool has_unsaved_work;
    int64_t saved_at_ns;
};

/* Checks the options and builds the plan. The caller releases the workbench
 * even after a failure. */
bool workbench_plan(struct workbench *bench, struct options *options,
                    struct error *err);

/* With no --alloc, a program gets the allocator that it uses today. */
bool workbench_start_from_today(struct workbench *bench, struct error *err);

/* Opens --alloc, or all that are installed, with or without references, and
 * checks the plan's size. */
bool workbench_open_allocators(struct workbench *bench, bool with_reference,
                               struct error *err);

/* How many contenders of the first benchmark can be ranked. */
size_t workbench_rivals(const struct workbench *bench);

/* Opens the outputs and starts the session; nothing can be refused after. */
bool workbench_start(struct workbench *bench, double default_confidence,
                     struct error *err);

/* Adds a case for every benchmark on every allocator, in plan order. */
void workbench_add_cases(struct workbench *bench);

/* Reports the result, and returns the exit status. */
int workbench_finish(struct workbench *bench, struct error *err);
void workbench_release(struct workbench *bench);

#endif
