#include "harness/program/validity.h"

#include "allocators/catalog.h"
#include "harness/base/record.h"
#include "harness/program/invocation.h"
#include "harness/resolve/acceptance.h"

static int64_t total_cpu_ns(const struct fork *fork)
{
    int64_t cpu_ns = 0;
    for (size_t i = 0; i < fork->iteration_count; i++)
        cpu_ns += GREATER(fork->iterations[i].cpu_ns, 0);
    return cpu_ns;
}

void validity_judge_tree(struct intake *intake, const struct tree_watch *tree)
{
    static const char causes[] =
        "it is static, or was started with LD_PRELOAD replaced or cleared";
    const int64_t least_brief_ns = 20 * MS_NS;
    struct unserved_process unserved = tree_sum_unserved(tree);
    int64_t cpu_ns = GREATER(total_cpu_ns(&intake->fork),
                             unserved.cpu_ns + tree->served_cpu_ns);

    /* Processes that were too brief to be read share the rest by their numbers.
     */
    int64_t brief_ns = cpu_ns - unserved.cpu_ns - tree->served_cpu_ns;
    double unserved_ns = (double)unserved.cpu_ns;
    if (brief_ns > least_brief_ns && intake->unserved_starts > 0)
        unserved_ns +=
            (double)brief_ns * (double)intake->unserved_starts /
            (double)(intake->unserved_starts + intake->served_starts);
    if (unserved_ns > (double)cpu_ns / 3)
        intake_fail(intake, STATUS_INVALID,
                    "%s did much of the work, and not on this allocator: %s",
                    *unserved.name ? unserved.name
                                   : "a program that it starts again and again",
                    causes);
    else if (unserved.cpu_ns > 0)
        intake_doubt(intake, "unserved",
                     "%s ran on its usual malloc in every case, since %s; only "
                     "the rest of the program was compared",
                     unserved.name, causes);
}

/* The kernel adds a child's figures to its parent's only if that waits for it.
 */
static void withdraw_usage(struct intake *intake)
{
    for (size_t i = 0; i < intake->fork.iteration_count; i++) {
        struct iteration *iteration = &intake->fork.iterations[i];
        iteration->cpu_ns = iteration->waiting_ns = iteration->minor_faults =
            iteration->major_faults = iteration->voluntary_switches =
                iteration->involuntary_switches = UNKNOWN;
    }
    intake_withdraw_doubt(intake, "idle-server");
    intake_doubt(intake, "unreaped",
                 "the program ignores SIGCHLD, so the kernel keeps no CPU time "
                 "of its children, and none is shown");
}

/* Under a call for each 50 us of work, and for little of its memory. */
static void judge_call_count(struct intake *intake, bool compares)
{
    enum {
        CPU_NS_PER_CALL = 50000,
        LEAST_CPU_MS = 5,
        RSS_DIVISOR = 8,
        CALLS_OF_A_START = 500,
        BARE_PROCESS_MIB = 16
    };
    int64_t cpu_ns = total_cpu_ns(&intake->fork),
            peak_bytes = intake->fork.peak_rss_bytes;
    if (cpu_ns < LEAST_CPU_MS * MS_NS ||
        intake->malloc_calls >=
            LESSER(cpu_ns / CPU_NS_PER_CALL, MOST_COUNTED_CALLS) ||
        intake->malloc_bytes >= peak_bytes / RSS_DIVISOR)
        return;
    bool has_own_new = words_value(&intake->doubts, "operator-new");
    if (intake->has_collector)
        intake_doubt(intake, FEW_ALLOCATIONS_CODE,
                     "the program gets its memory from its collector, so "
                     "mallocs differ in little but what it costs to load them; "
                     "gcbench curve and tune size that collector's heap");
    else if (compares &&
             (has_own_new || (intake->malloc_calls < CALLS_OF_A_START &&
                              peak_bytes > BARE_PROCESS_MIB * (int64_t)MIB)))
        intake_fail(intake, STATUS_INVALID,
                    "the program hardly calls malloc, and gets its memory from "
                    "%s, so this allocator did not do "
                    "the work; build it with the system's malloc",
                    has_own_new ? "its own operator new"
                                : "an allocator of its own, as Go does");
    else
        intake_doubt(intake, FEW_ALLOCATIONS_CODE,
                     "the program hardly calls malloc, so the allocators "
                     "differ in little but what it "
                     "costs to load them. If it bundles its own, build it with "
                     "the system's");
}

static void fail_on_doubt(struct intake *intake, const char *code)
{
    const char *message = words_value(&intake->doubts, code);
    if (message)
        intake_fail(intake, STATUS_INVALID, "%s", message);
    intake_withdraw_doubt(intake, code);
}

static void judge_exhaustion(const struct measurement *measurement,
                             struct intake *intake)
{
    struct fork *fork = &intake->fork;
    bool has_failed =
        fork->status == STATUS_CRASHED || fork->status == STATUS_TIMEOUT;
    bool went_on = fork->status == STATUS_OK && intake->met_exhaustion;
    if (has_failed ? intake->met_exhaustion || intake->printed_exhaustion
                   : fork->status == STATUS_OK &&
                         (intake->ended_by_exhaustion ||
                          (went_on && measurement->settings->sizes_heaps))) {
        fork->status = STATUS_OK;
        intake_fail(
            intake, STATUS_OOM, "%s; give it a larger heap",
            intake->met_exhaustion || intake->ended_by_exhaustion
                ? "the program ran out of memory in its collector's heap"
                : "the heap is too small for the program or its runtime to "
                  "start");
    } else if (went_on) {
        intake_doubt(intake, "exhaustion",
                     "on %s, the program ran out of memory and went on, so it "
                     "may have done less work there",
                     measurement->allocator->spec.label);
    }
}

static void judge_collector(const struct measurement *measurement,
                            struct intake *intake)
{
    const struct backend *backend = measurement->allocator->spec.known->backend;
    const struct known_allocator *brought =
        intake->linked_collector ? catalog_find(intake->linked_collector)
                                 : NULL;
    judge_exhaustion(measurement, intake);
    if (backend->program && !intake->witnessed)
        intake_fail(
            intake, STATUS_INVALID,
            "no process of the command uses %s, so %s does not apply to it",
            backend->program->library, backend->name);
    if (brought && brought->backend->runtime && !backend->runtime &&
        !measurement->program->runs_as_is)
        intake_doubt(
            intake, RUNTIME_CODE,
            "This program runs on %s, whose objects no malloc serves. To "
            "compare its collectors, give --alloc=%s%s to exec, curve or tune.",
            brought->backend->program->library, brought->name,
            brought->backend->program->usual_keys);
}

void validity_judge(const struct measurement *measurement,
                    struct intake *intake)
{
    const struct run_settings *settings = measurement->settings;
    /* One program of a suite is no reason to fail the rest. */
    if (intake->needs_library && intake->fork.status == STATUS_INVALID &&
        !text_equal(measurement->benchmark->name, PROGRAM_WORKLOAD_NAME))
        intake->fork.status = STATUS_UNSUPPORTED;
    if (intake->libc) {
        intake->fork.status = STATUS_OK;
        text_replace(&intake->fork.message, NULL);
        intake_fail(intake, STATUS_INVALID,
                    "a process of the program was served by a malloc that it "
                    "is linked to, and not by the system's");
    }
    if (measurement->program->runs_as_is) {
        intake->witnessed = true;
        intake_withdraw_doubt(intake, "unserved");
    }
    judge_collector(measurement, intake);
    if (!intake->witnessed)
        intake_fail(intake, STATUS_INVALID,
                    "no process of the command proved which library served it");
    if (intake->unreaped)
        withdraw_usage(intake);
    if (settings->compares) {
        fail_on_doubt(intake, "idle-server");
        fail_on_doubt(intake, "left-running");
    }
    if (measurement->ring_fd)
        fail_on_doubt(intake, "unseen-calls");
    if (intake->other_user && measurement->ring_fd)
        intake_fail(intake, STATUS_INVALID,
                    "%s was started as another user, and so could not be "
                    "recorded; run gcbench itself as that user",
                    intake->other_user);
    if (intake->fork.status == STATUS_OK &&
        invocation_counts_calls(measurement))
        judge_call_count(intake, settings->compares);
    struct error changed;
    if (!acceptance_check_effective(&measurement->allocator->spec,
                                    intake->allocator.effective, &changed))
        intake_fail(intake, STATUS_INVALID, OVERRIDDEN_SETTING ": %s",
                    changed.text);
}
