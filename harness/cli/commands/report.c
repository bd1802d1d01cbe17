/* gcbench report: shows saved results. */
#include <math.h>

#include "harness/cli/command.h"
#include "harness/cli/outputs.h"
#include "harness/model/result_file.h"
#include "harness/report/kinds/kind_list.h"
#include "harness/report/views/views.h"

static bool load_all(struct result *result, const struct words *files,
                     struct error *err)
{
    if (files->count == 0)
        return error_set(err,
                         "report needs a file saved with --output=FILE.json");
    if (files->count == 1)
        return result_load(result, files->items[0], err);
    result_init(result, "report");
    return result_load_several(result, files, err);
}

static bool set_confidence(struct result *result, double confidence,
                           struct error *err)
{
    if (isnan(confidence) || confidence == result->confidence)
        return true;
    if (!kind_of(result)->ran_plain_rounds)
        return error_set(
            err,
            "--confidence: %s reached its findings at %s, and they cannot be "
            "worked out again; run it again instead",
            result->command, view_percent(result->confidence).text);
    result->confidence = confidence;
    return true;
}

static int report(struct options *options, struct error *err)
{
    struct result result = {0};
    struct outputs outputs = {0};
    int status = EXIT_USAGE;
    if (load_all(&result, &options->operands, err) &&
        set_confidence(&result, options->confidence, err) &&
        outputs_open(&outputs, options, err))
        status =
            outputs_write(&outputs, &result, err) ? EXIT_CLEAN : EXIT_FAILED;
    outputs_release(&outputs);
    result_release(&result);
    return status;
}

const struct command command_report = {
    "report",
    REPORTING_COMMAND,
    " FILE...",
    "show saved results in any format, several side by side",
    "gcbench report result.json --format=markdown",
    report};
