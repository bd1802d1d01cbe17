#include "harness/launcher/runs.h"

#include <inttypes.h>
#include <sys/wait.h>

#include "harness/base/record.h"
#include "harness/launcher/checked_output.h"

#define LEAST_WORK_NS (20 * MS_NS)

static void send_iteration(const struct ending *ending, bool warmup)
{
    const struct rusage *usage = &ending->usage;
    record_add("iteration\twarmup=%d\tpasses=1\twall_ns=%" PRId64
               "\tcpu_ns=%" PRId64 "\twaiting_ns=%" PRId64,
               warmup, ending->wall_ns, ending->cpu_ns, ending->waiting_ns);
    record_add("iteration+\tminor_faults=%ld\tmajor_faults=%ld\tvoluntary_"
               "switches=%ld\tinvoluntary_switches=%ld",
               usage->ru_minflt, usage->ru_majflt, usage->ru_nvcsw,
               usage->ru_nivcsw);
    record_add("began\tat_ns=%" PRId64, ending->start_ns);
}

static void note_exit_status(int status)
{
    static int first_status = -1;
    if (first_status >= 0 && status != first_status)
        record_add("fail\tstatus=invalid\tmessage=it exited with status %d, "
                   "and before with %d",
                   status, first_status);
    first_status = status;
    record_add("fork\texit_status=%d", status);
}

static struct ending run_once(struct guard *guard, struct capture *capture)
{
    struct keeper keeper =
        keeper_start(guard->job, capture ? capture->write_fd : -1,
                     guard->job->runs_until_told);
    guard->program = (struct child){keeper.pid, .capture = capture};
    while (!guard->program.has_ended && !guard->is_told_to_end)
        guard_attend(guard, SECOND_NS);

    bool was_stopped = !guard->program.has_ended;
    guard_stop_program(guard);
    guard->program.capture = NULL;
    struct ending ending = keeper_ending(keeper);
    if (guard->job->ignores_failure && !was_stopped &&
        job_accepts(guard->job, ending.status))
        note_exit_status(WEXITSTATUS(ending.status));
    if (was_stopped || job_accepts(guard->job, ending.status))
        ending.status = 0;
    if (ending.left_idlers && ending.cpu_ns < LEAST_WORK_NS)
        record_add("doubt\tcode=left-running\tmessage=the program did next to "
                   "no work itself, and left processes waiting, which "
                   "were ended; have it wait for them, or if it starts a "
                   "server, give --load");
    return ending;
}

/* Its output comes here, and so the driver cannot quote it. */
static struct ending run_scored(struct guard *guard, bool warmup)
{
    struct capture capture = capture_open(guard->job, &guard->scores);
    struct ending ending = run_once(guard, &capture);
    capture_finish(&capture);
    const char *cause = ending.status != 0
                            ? guard_describe_status(ending.status)
                            : scores_conclude(&guard->scores, !warmup);
    if (cause)
        guard_fail(guard, ending.status != 0 ? "crashed" : "invalid", cause,
                   &capture);
    capture_close(&capture);
    return ending;
}

int runs_measure(struct guard *guard)
{
    const struct job *job = guard->job;
    int64_t peak_bytes = 0;
    int status = 0;
    for (long i = 0; status == 0 && i < job->warmup + job->iterations; i++) {
        bool warmup = i < job->warmup;
        guard_prepare(guard);
        if (i == job->warmup)
            record_add("measuring");
        struct ending ending = guard->scores.count > 0
                                   ? run_scored(guard, warmup)
                                   : run_once(guard, NULL);
        status = ending.status;
        send_iteration(&ending, warmup);
        if (status == 0)
            checked_output_send(job);
        if (!warmup)
            peak_bytes =
                GREATER(peak_bytes, (int64_t)ending.usage.ru_maxrss * 1024);
        record_add("fork\tpeak_rss_bytes=%" PRId64, peak_bytes);
        record_flush();
        guard_conclude(guard);
    }
    return status;
}
