/* From the options that every measuring command shares to run settings. */
#ifndef GCBENCH_CLI_RUN_OPTIONS_H
#define GCBENCH_CLI_RUN_OPTIONS_H

#include "harness/cli/options.h"
#include "harness/plan/settings.h"

/* Also completes `options->plan`. The caller frees `settings->wrapper`. */
bool run_options_apply(struct run_settings *settings, struct options *options,
                       struct error *err);

#endif
