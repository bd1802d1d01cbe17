/* gcbench report: shows saved results. */
#include <math.h>

#include "harness/cli/command.h"
#include "harness/cli/outputs.h"
#include "harness/model/result_file.h"

static bool load_all(struct result *result, const struct words *files,
                     struct error *err)
{
    if (files->count == 0)
        return error_set(err,
                         "report needs a file saved with --output=FILE.json");
    if (files->count == 1)
        return result_load(result, files->items[0], err);
    bool same_mode;
    result_init(result, "report");
    return result_load_several(result, files, &same_mode, err);
}

static int report(struct options *options, struct error *err)
{
    struct result result = {0};
    struct outputs outputs = {0};
    int status = EXIT_USAGE;
    if (load_all(&result, &options->operands, err) &&
        outputs_open(&outputs, options, err)) {
        /* A verdict was reached at the confidence that it was saved with. */
        if (!isnan(options->confidence) && result.verdict == VERDICT_NONE)
            result.confidence = options->confidence;
        status =
            outputs_write(&outputs, &result, err) ? EXIT_CLEAN : EXIT_FAILED;
    }
    outputs_release(&outputs);
    result_release(&result);
    return status;
}

const struct command command_report = {
    "report",
    FOR_REPORT,
    " FILE...",
    "show saved results in any format, several side by side",
    "gcbench report result.json --format=markdown",
    report};
