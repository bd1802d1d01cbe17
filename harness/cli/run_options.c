#include "harness/cli/run_options.h"

#include <inttypes.h>

#include "harness/cli/programs.h"
#include "harness/model/machine/machine.h"
#include "harness/program/runner.h"
#include "harness/run/worker_runner.h"
#include "harness/workload/workload.h"

/* Beyond --max-time, for the forks that an answer cannot do without. */
#define GRACE_NS (3 * SECOND_NS)

static bool parse_cpu_range(char *range, const cpu_set_t *allowed,
                            cpu_set_t *cpus, struct error *err)
{
    const char *first_text = strsep(&range, "-");
    uint64_t first, last;
    if (!units_parse_count(first_text, &first, err) ||
        !units_parse_count(range ? range : first_text, &last, err) ||
        last < first)
        return error_set(
            err, "expected CPU numbers and rising ranges, such as 0,2-3");
    for (uint64_t cpu = first; cpu <= last; cpu++) {
        if (cpu >= CPU_SETSIZE || !CPU_ISSET((size_t)cpu, allowed))
            return error_set(err,
                             "CPU %" PRIu64
                             " is not among the %d that gcbench may use here",
                             cpu, CPU_COUNT(allowed));
        CPU_SET((size_t)cpu, cpus);
    }
    return true;
}

static bool parse_cpus(const char *list, cpu_set_t *cpus, struct error *err)
{
    cpu_set_t allowed[CPU_SETS];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return error_errno(err, "--cpus: cannot read this process's CPUs");
    struct words ranges = {0};
    words_split(&ranges, list, ",");
    bool ok = true;
    for (size_t i = 0; ok && i < ranges.count; i++)
        ok = parse_cpu_range(ranges.items[i], allowed, cpus, err) ||
             error_prefix(err, "--cpus: ");
    words_free(&ranges);
    return ok;
}

static bool parse_wrapper(const char *text, struct words *wrapper,
                          struct error *err)
{
    return words_expand(wrapper, text) ||
           error_set(err, "--wrapper: expected one command and its arguments; "
                          "put anything more in a script");
}

static bool choose_mode(struct plan_request *plan, int64_t asked,
                        struct error *err)
{
    bool by_time = plan->iteration_ns != UNKNOWN;
    plan->single_shot = asked == MODE_SS;
    if (asked != UNKNOWN)
        plan->mode = (enum mode)asked;
    else
        plan->mode = by_time ? MODE_AVGT : MODE_SS;
    return !(plan->single_shot && by_time) ||
           error_set(err, "--mode=ss times single passes; drop "
                          "--iteration-time, or use --mode=avgt");
}

static bool check_memory_limit(int64_t bytes, struct error *err)
{
    return bytes == UNKNOWN || bytes >= (int64_t)KIB ||
           error_set(err,
                     "--memory-limit: no process fits in %d bytes; give a "
                     "unit, as in %dM",
                     (int)bytes, (int)bytes);
}

bool run_options_apply(struct run_settings *settings, struct options *options,
                       struct error *err)
{
    struct plan_request *plan = &options->plan;
    plan->available_bytes = machine_available_bytes("");
    if (plan->workloads.count == 0 && !options_name_program(options))
        words_add(&plan->workloads, "%s",
                  plan->trace_name ? "replay" : workload_list[0]->name);
    if (!choose_mode(plan, options->mode, err) ||
        !check_memory_limit(options->memory_limit_bytes, err))
        return false;
    *settings = (struct run_settings){
        .runner =
            options_name_program(options) ? &program_runner : &worker_runner,
        .mode = plan->mode,
        .seed = options->seed == UNKNOWN ? 1 : (uint64_t)options->seed,
        .timeout_ns = GREATER(options->timeout_ns, 0),
        .deadline_ns = options->max_time_ns == UNKNOWN
                           ? 0
                           : options->max_time_ns + GRACE_NS,
        .memory_limit_bytes = options->memory_limit_bytes == UNKNOWN
                                  ? (int64_t)plan->available_bytes
                                  : options->memory_limit_bytes,
        .available_bytes = (int64_t)plan->available_bytes,
        /* Sample mode needs the same calls in every fork. */
        .jitter = !options->no_jitter && options->mode != MODE_SAMPLE,
        .counters = options->counters,
        .pinned = options->cpus != NULL,
        .show_output = options->show_output,
        .has_unread_input =
            !options->input && !options->board_link && !options->suite,
        .measures_programs = options_name_program(options),
        .sizes_heaps = options->option_set & (FOR_CURVE | FOR_TUNE),
        .is_hooked = options->option_set & (FOR_SOAK | FOR_RECORD | FOR_MEMORY),
        .checks_contract = options->option_set & FOR_CHECK_MALLOC,
        .replays_trace = plan->trace_name != NULL,
    };
    return programs_read(options, err) &&
           (!options->cpus ||
            parse_cpus(options->cpus, &settings->cpus, err)) &&
           (!options->wrapper ||
            parse_wrapper(options->wrapper, &settings->wrapper, err));
}
