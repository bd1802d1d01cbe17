#include "harness/launcher/server.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/family.h"
#include "harness/base/record.h"
#include "harness/base/sysfile.h"
#include "harness/launcher/checked_output.h"
#include "harness/launcher/places.h"

#define READY_PAUSE_NS (10 * MS_NS)
#define IDLE_WINDOW_NS (200 * MS_NS)
#define SETTLING_STEP_NS (100 * MS_NS)

struct server {
    struct guard *guard;
    struct keeper keeper;
    struct capture output;
    bool has_served; /* A whole load. */
};

static void fail_if_gone(struct server *server, const char *when)
{
    if (!server->guard->program.has_ended)
        return;
    char cause[200];
    int status = keeper_ending(server->keeper).status;
    record_add("hello\tcommand_status=%d", status);
    snprintf(cause, sizeof cause, "the server %s %s",
             guard_describe_status(status), when);
    capture_finish(&server->output);
    guard_fail(server->guard, "crashed", cause, &server->output);
}

/* Time for which the server waits for its turn does not count. */
static void pass_time(struct server *server, int64_t span_ns)
{
    while (!server->guard->program.has_ended && span_ns > 0) {
        int64_t before_ns = clock_now_ns();
        guard_attend(server->guard, LESSER(span_ns, READY_PAUSE_NS));
        if (!server->guard->job->watch ||
            family_state(server->keeper.pid) != 'T')
            span_ns -= clock_now_ns() - before_ns;
    }
}

static int64_t used_cpu_ns(const struct server *server)
{
    return family_reaped_cpu_ns(server->keeper.pid) +
           family_cpu_ns_below(server->keeper.pid);
}

/* One that listens on its port need be quiet only briefly. */
static bool has_gone_quiet(struct server *server)
{
    int64_t before_ns = used_cpu_ns(server), window_ns = IDLE_WINDOW_NS;
    for (int64_t passed_ns = 0;
         passed_ns < window_ns && !server->guard->program.has_ended;
         passed_ns += 3 * READY_PAUSE_NS) {
        pass_time(server, 3 * READY_PAUSE_NS);
        if (places_port_is_listening(server->guard->job))
            window_ns = 3 * READY_PAUSE_NS;
    }
    return used_cpu_ns(server) - before_ns < window_ns / 20 &&
           !family_has_runnable_below(server->keeper.pid);
}

static bool answers(struct server *server, struct capture *said,
                    int64_t deadline_ns)
{
    struct guard *guard = server->guard;
    guard_start_shell(guard, guard->job->ready, said);
    while (!guard->shell.has_ended && !guard->program.has_ended &&
           clock_now_ns() < deadline_ns)
        guard_attend(guard, deadline_ns - clock_now_ns());
    guard_end_shell(guard);

    /* The shell's own statuses for a command that it cannot find or run. */
    int code =
        WIFEXITED(guard->shell.status) ? WEXITSTATUS(guard->shell.status) : 0;
    if (code == 126 || code == 127)
        guard_fail(guard, "crashed", "--ready cannot be run", said);
    if (guard->shell.status != 0)
        pass_time(server, READY_PAUSE_NS);
    return guard->shell.status == 0;
}

static void await_ready(struct server *server)
{
    const struct job *job = server->guard->job;
    int64_t deadline_ns = clock_now_ns() + job->ready_limit_ms * MS_NS;
    struct capture said = capture_open(job, NULL);
    bool is_ready = false;
    while (!is_ready && clock_now_ns() < deadline_ns) {
        is_ready = job->ready ? answers(server, &said, deadline_ns)
                              : has_gone_quiet(server);
        fail_if_gone(server, "before it was ready");
    }
    if (!is_ready) {
        char cause[700];
        snprintf(cause, sizeof cause,
                 "the server was not ready after %g s; a higher --timeout "
                 "waits longer (%s%s)",
                 (double)job->ready_limit_ms / 1000,
                 job->ready ? "--ready still failed"
                            : "it was still busy; give --ready",
                 capture_tail(&said));
        guard_fail(server->guard, "timeout", cause, &server->output);
    }
    capture_close(&said);
}

static bool reports_failures(const struct job *job, const char *output)
{
    const char *pattern = job_next(job, "load-failure", &(size_t){0});
    regex_t regex;
    if (!pattern ||
        regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&regex, output, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

/* Returns how long it took. */
static int64_t run_load(struct server *server, bool warmup)
{
    struct guard *guard = server->guard;
    struct capture output = capture_open(guard->job, &guard->scores);
    int64_t start_ns = clock_now_ns();
    guard_start_shell(guard, guard->job->load, &output);
    while (!guard->shell.has_ended && !guard->program.has_ended &&
           !guard->is_told_to_end)
        guard_attend(guard, SECOND_NS);
    int64_t wall_ns = clock_now_ns() - start_ns;
    bool has_failed = guard->shell.has_ended && guard->shell.status != 0;
    guard_end_shell(guard);

    /* A load may notice the server's death a moment before its keeper does. */
    if (has_failed)
        pass_time(server, IDLE_WINDOW_NS);
    fail_if_gone(server, "under its load");
    if (has_failed) {
        char cause[200];
        snprintf(cause, sizeof cause, "the load %s",
                 guard_describe_status(guard->shell.status));
        guard_fail(guard, "crashed", cause, &output);
    }
    /* A soak that is under way keeps what it has measured. */
    bool has_failures = reports_failures(guard->job, output.text);
    if (has_failures && !(guard->job->repeats_load && server->has_served))
        guard_fail(guard, "invalid",
                   "the load reports failed requests; run it alone to see them",
                   &output);
    if (has_failures)
        record_add("doubt\tcode=failed-requests\tmessage=the load began to "
                   "report failed requests during the soak");
    server->has_served = true;
    const char *missing = scores_conclude(&guard->scores, !warmup);
    if (missing)
        guard_fail(guard, "invalid", missing, &output);
    capture_close(&output);
    checked_output_send(guard->job);
    return wall_ns;
}

static void run_iteration(struct server *server, bool warmup)
{
    const struct guard *guard = server->guard;
    int64_t before_ns = used_cpu_ns(server), wall_ns = 0, passes = 0,
            start_ns = clock_now_ns();
    do {
        wall_ns += run_load(server, warmup);
        passes++;
    } while (guard->job->repeats_load && !guard->is_told_to_end);
    int64_t cpu_ns = used_cpu_ns(server) - before_ns;
    record_add("iteration\twarmup=%d\tpasses=%" PRId64 "\twall_ns=%" PRId64
               "\tcpu_ns=%" PRId64,
               warmup, passes, wall_ns, GREATER(cpu_ns, 0));
    record_add("began\tat_ns=%" PRId64, start_ns);
    if (cpu_ns < wall_ns / 500)
        record_add("doubt\tcode=idle-server\tmessage=the server did next to no "
                   "work under its load; check that the load reaches it, and "
                   "not another that was already running");
    record_flush();
}

/* Makes each process's peak its present size. */
static void forget_peaks(const struct server *server)
{
    struct family family = family_below(server->keeper.pid);
    for (size_t i = 0; i < family.count; i++) {
        FILE *control =
            fopen(proc_living_path(family.pids[i], "clear_refs").text, "we");
        if (control) {
            fputs("5", control);
            fclose(control);
        }
    }
    free(family.pids);
}

static int64_t send_peak(const struct server *server)
{
    struct family family = family_below(server->keeper.pid);
    int64_t peak_bytes = family_read_memory_below(server->keeper.pid).bytes;
    for (size_t i = 0; i < family.count; i++) {
        int64_t own_bytes = sysfile_resident_bytes(
            proc_living_path(family.pids[i], "status").text, "VmHWM:");
        peak_bytes = GREATER(peak_bytes, own_bytes);
    }
    free(family.pids);
    record_add("fork\tpeak_rss_bytes=%" PRId64, peak_bytes);
    if (!server->guard->job->measures_settling)
        record_add("measured");
    record_flush();
    return peak_bytes;
}

/* Allocators give memory back over seconds. jemalloc starts so slowly that it
 * returns nothing in the first, however much it will; and once it has begun,
 * its background thread may sleep for longer. */
static int64_t quiet_ns(int64_t bytes, int64_t peak_bytes)
{
    if (bytes <= (int64_t)(32 * MIB))
        return SECOND_NS;
    return bytes < peak_bytes - peak_bytes / 20 ? 6 * SECOND_NS : 2500 * MS_NS;
}

/* If it is still falling at the limit, there is no figure. */
static void send_kept(struct server *server, int64_t peak_bytes)
{
    int64_t fell_ns = clock_now_ns(),
            limit_ns = fell_ns + server->guard->job->settling_limit_ms * MS_NS;
    struct family_memory kept = family_read_memory_below(server->keeper.pid);
    int64_t level_bytes = kept.bytes;
    while (clock_now_ns() - fell_ns < quiet_ns(level_bytes, peak_bytes)) {
        if (clock_now_ns() > limit_ns)
            return;
        pass_time(server, SETTLING_STEP_NS);
        fail_if_gone(server, "after its load");
        kept = family_read_memory_below(server->keeper.pid);
        if (kept.bytes <
            level_bytes - GREATER(level_bytes / 500, (int64_t)(128 * KIB))) {
            level_bytes = kept.bytes;
            fell_ns = clock_now_ns();
        }
    }
    record_add("fork\tkept_rss_bytes=%" PRId64 "\tlazy_free_bytes=%" PRId64,
               kept.bytes, kept.lazy_free_bytes);
    record_flush();
}

void server_measure(struct guard *guard)
{
    const struct job *job = guard->job;
    guard_prepare(guard);
    struct server server = {guard, .output = capture_open(job, NULL)};
    server.keeper = keeper_start(job, server.output.write_fd, true);
    guard->program =
        (struct child){server.keeper.pid, .capture = &server.output};
    await_ready(&server);

    for (long i = 0; i < job->warmup; i++)
        run_iteration(&server, true);
    if (job->warmup > 0)
        forget_peaks(&server);
    record_add("measuring");
    record_flush();
    for (long i = 0; i < job->iterations; i++)
        run_iteration(&server, false);
    int64_t peak_bytes = send_peak(&server);
    if (job->settling_limit_ms > 0)
        send_kept(&server, peak_bytes);
    if (job->measures_settling) {
        record_add("measured");
        record_flush();
    }

    guard_stop_program(guard);
    guard->program.capture = NULL;
    guard_conclude(guard);
}
