/* gcbench check-malloc: does each malloc keep malloc's contract? */
#include <strings.h>

#include "harness/cli/workbench.h"
#include "harness/contract/examine.h"
#include "harness/process/interrupt.h"

static bool check_preloadable(const struct contender *contender,
                              struct error *err)
{
    const struct allocator *allocator = contender->allocator;
    const struct backend *backend = allocator->spec.known->backend;
    if (!backend->serves_malloc || !backend->serves_programs ||
        allocator_is_foreign(allocator))
        return error_set(err,
                         "%s is not a malloc that can be preloaded; name one "
                         "such as system, or the path of a .so",
                         contender->label);
    return !*allocator->prefix || allocator->forwarder ||
           error_set(
               err,
               "%s defines only %smalloc; give a build that overrides malloc",
               contender->label, allocator->prefix);
}

static bool is_named(const struct words *specs,
                     const struct contender *contender)
{
    for (size_t i = 0; i < specs->count; i++)
        if (strcasecmp(specs->items[i], "all") != 0 &&
            text_equal(specs->items[i], contender_spec(contender)->text))
            return true;
    return false;
}

/* Those that only "all" brought in are passed over, if they cannot be checked.
 */
static bool check_contenders(const struct workbench *bench, struct error *err)
{
    for (size_t i = 0; i < bench->contenders.count; i++)
        if (is_named(&bench->options->specs, bench->contenders.items[i]) &&
            !check_preloadable(bench->contenders.items[i], err))
            return false;
    return true;
}

static int examine_all(struct workbench *bench, struct error *err)
{
    struct benchmark contract = {"malloc-contract", 1, .threads = 1,
                                 .params = json_object(),
                                 .chosen = json_object()};
    struct error unused;
    for (size_t i = 0; i < bench->contenders.count; i++)
        if (check_preloadable(bench->contenders.items[i], &unused))
            session_add_case(&bench->session, &contract,
                             bench->contenders.items[i]);
    for (size_t i = 0; i < bench->result.case_count && !interrupt_signal(); i++)
        examine_malloc(&bench->session, i);
    bench->result.complete = !interrupt_signal();
    int status = workbench_finish(bench, err);
    json_decref(contract.params);
    json_decref(contract.chosen);
    return status;
}

static int check_malloc(struct options *options, struct error *err)
{
    struct workbench bench;
    int status = EXIT_USAGE;
    if (workbench_plan(&bench, options, err) &&
        workbench_open_allocators(&bench, false, err) &&
        check_contenders(&bench, err) &&
        workbench_start(&bench, DEFAULT_VERDICT_CONFIDENCE, err))
        status = examine_all(&bench, err);
    workbench_release(&bench);
    return status;
}

const struct command command_check_malloc = {
    "check-malloc",
    MEASURING_COMMAND | TAKES_ALLOC | FOR_CHECK_MALLOC,
    "",
    "check that each malloc keeps the rules of C and POSIX, and see which "
    "misuse it catches",
    "gcbench check-malloc --alloc=system,./libmymalloc.so",
    check_malloc};
