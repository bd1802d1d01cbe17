/* gcbench report: shows saved results. */
#include <math.h>

#include "harness/cli/command.h"
#include "harness/cli/outputs.h"
#include "harness/model/result_file.h"

static bool load_all(struct result *result, const struct words *files,
                     struct error *err)
{
    if (files->count != 1)
        return error_set(err,
                         "report needs a file saved with --output=FILE.json");
    return result_load(result, files->items[0], err);
}

static int report(struct options *options, struct error *err)
{
    struct result result = {0};
    struct outputs outputs = {0};
    int status = EXIT_USAGE;
    if (load_all(&result, &options->operands, err) &&
        outputs_open(&outputs, options, err)) {
        if (!isnan(options->confidence))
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
