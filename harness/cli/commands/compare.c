/* gcbench compare: judges two saved results. */
#include <math.h>
#include <unistd.h>

#include "harness/analysis/criteria.h"
#include "harness/analysis/findings/compare.h"
#include "harness/cli/command.h"
#include "harness/cli/outputs.h"
#include "harness/model/result_file.h"
#include "harness/report/kinds/kind_list.h"
#include "harness/resolve/spec.h"

static bool names_allocator(const char *operand)
{
    struct spec spec;
    struct error ignored;
    bool named = spec_parse(&spec, operand, &ignored) &&
                 spec.known != &allocator_by_path;
    spec_release(&spec);
    return named;
}

static bool prepare(struct result *result, struct compare_request *request,
                    const struct options *options, struct error *err)
{
    result_init(result, "compare");
    if (options->operands.count != 2)
        return error_set(err, "compare needs two saved results: gcbench "
                              "compare OLD.json NEW.json");
    const char *first = options->operands.items[0];
    if (names_allocator(first) && access(first, F_OK) != 0)
        return error_set(err,
                         "compare takes saved results; for allocators, run: "
                         "gcbench --alloc=%s,%s",
                         first, options->operands.items[1]);
    if (!result_load_several(result, &options->operands, err) ||
        !criteria_parse(result, &options->metrics, &request->judged, err))
        return false;
    request->advise_time = request->judged.count == 0;
    if (request->advise_time)
        request->judged =
            (struct criteria){{criterion_named(result, "rss"),
                               criterion_named(result, "collections")},
                              2};
    request->same_seed = result->seed != UNKNOWN;
    result->confidence = isnan(options->confidence) ? DEFAULT_VERDICT_CONFIDENCE
                                                    : options->confidence;
    result->threshold =
        isnan(options->threshold) ? DEFAULT_THRESHOLD : options->threshold;
    return result->source_count == 2 ||
           error_set(err, "a file already combines several runs; compare needs "
                          "the runs' own files");
}

static int compare(struct options *options, struct error *err)
{
    struct result result;
    struct compare_request request = {0};
    struct outputs outputs = {0};
    int status = EXIT_USAGE;
    if (prepare(&result, &request, options, err) &&
        outputs_open(&outputs, options, err)) {
        compare_sources(&result, &request);
        status = EXIT_FAILED;
        if (outputs_write(&outputs, &result, err))
            status = (int)kind_of(&result)->exit_status(&result);
    }
    outputs_release(&outputs);
    result_release(&result);
    return status;
}

const struct command command_compare = {
    "compare",
    REPORTING_COMMAND | TAKES_JUDGING,
    " OLD NEW",
    "judge the memory and collections of a new saved result against an old one",
    "gcbench compare old.json new.json",
    compare};
