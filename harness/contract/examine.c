#include "harness/contract/examine.h"

#include <signal.h>
#include <sys/wait.h>

#include "harness/process/process.h"
#include "harness/resolve/install.h"
#include "harness/resolve/launch.h"

enum { DEFAULT_LIMIT_SECONDS = 5, EMULATION_FACTOR = 10 };

/* What one process of the checker said, and how it ended. */
struct check_run {
    struct session *session;
    struct bench_case *bench;
    char *doing, *notes, *fault;
    bool has_returned, is_skipped;
    struct process_outcome outcome;
};

static void on_record(void *context, char *line)
{
    struct check_run *check_run = context;
    struct bench_case *bench = check_run->bench;
    const char *kind = strsep(&line, "\t");
    check_run->has_returned |= text_equal(kind, "returned");
    if (!line)
        return;
    if (text_equal(kind, "doing")) {
        text_replace(&check_run->doing, line);
    } else if (text_equal(kind, "note")) {
        text_append(&check_run->notes, "; ", "%s", line);
    } else if (text_equal(kind, "broken") || text_equal(kind, "skipped")) {
        check_run->is_skipped = text_equal(kind, "skipped");
        text_replace(&check_run->fault, line);
    } else if (strchr(line, '\t')) {
        char *name = text_copy(strsep(&line, "\t"));
        *APPEND(bench->checks, bench->check_count) = (struct check_outcome){
            name, text_copy(line),
            text_equal(kind, "hardening") ? CHECK_HARDENING : CHECK_CONTRACT};
    }
}

static bool on_tick(void *context, pid_t pid, int64_t now_ns)
{
    (void)pid;
    (void)now_ns;
    const struct check_run *check_run = context;
    const struct session_observer *observer = &check_run->session->observer;
    if (observer->on_progress)
        observer->on_progress(observer->context, check_run->bench);
    return true;
}

static int64_t limit_ns(const struct run_settings *settings)
{
    return settings->timeout_ns
               ? settings->timeout_ns
               : DEFAULT_LIMIT_SECONDS * SECOND_NS *
                     (install_is_emulated() || settings->wrapper.count > 0
                          ? EMULATION_FACTOR
                          : 1);
}

/* With no `name`, the checker lists its checks. It is started as a worker would
 * be. */
static void run_checker(struct check_run *check_run, const char *name)
{
    const struct run_settings *settings = check_run->session->settings;
    struct allocator checker =
        *check_run->session
             ->cases[check_run->bench - check_run->session->result->cases]
             .contender->allocator;
    checker.worker = install_helper("checker");
    char *both = checker.forwarder
                     ? text_format("%s:%s", checker.forwarder, checker.preload)
                     : NULL;
    checker.preload = both ? both : checker.preload;
    struct launch launch;
    launch_worker(&launch, &checker, settings, NULL);
    if (name)
        words_add(&launch.argv, "check=%s", name);
    launch_add_settings(&launch, &checker, 0);
    struct process_request request = {.argv = launch.argv.items,
                                      .env = launch.env.items,
                                      .cpus = settings->pinned ? &settings->cpus
                                                               : NULL,
                                      .timeout_ns = limit_ns(settings),
                                      .context = check_run,
                                      .on_record = on_record,
                                      .on_tick = on_tick};
    struct error err;
    if (!process_run(&request, &check_run->outcome, &err)) {
        text_replace(&check_run->fault, err.text);
        check_run->is_skipped = true;
    }
    launch_release(&launch);
    free(checker.worker);
    free(both);
}

static void check_run_release(struct check_run *check_run)
{
    free(check_run->doing);
    free(check_run->notes);
    free(check_run->fault);
}

static char *describe_failure(const struct check_run *check_run)
{
    const char *space = check_run->doing ? " " : "",
               *doing = check_run->doing ? check_run->doing : "";
    if (check_run->fault)
        return text_copy(check_run->fault);
    if (check_run->outcome.end == PROCESS_TIMED_OUT)
        return text_format(
            "it hung%s%s, and was stopped after %s", space, doing,
            units_exact_time((uint64_t)limit_ns(check_run->session->settings))
                .text);
    char *end = process_describe_end(check_run->outcome.wait_status,
                                     check_run->outcome.output),
         *detail = text_format("it crashed%s%s: %s", space, doing, end);
    free(end);
    return detail;
}

/* A fault at the write itself is a guard page's doing. Any later one is only
 * the damage showing. */
static bool stopped_on_purpose(const struct check_run *check_run)
{
    int status = check_run->outcome.wait_status;
    if (check_run->has_returned || check_run->fault ||
        check_run->outcome.end != PROCESS_ENDED)
        return false;
    return !WIFSIGNALED(status) ||
           (WTERMSIG(status) != SIGSEGV && WTERMSIG(status) != SIGBUS) ||
           text_equal(check_run->doing, "at the write");
}

static void judge(struct check_outcome *check,
                  const struct check_run *check_run)
{
    check->skipped = check_run->is_skipped ? MAYBE_YES : MAYBE_UNKNOWN;
    if (check->kind == CHECK_CONTRACT) {
        check->passed = check_run->has_returned && !check_run->fault;
        check->detail = check->passed ? text_copy(check_run->notes)
                                      : describe_failure(check_run);
    } else if (stopped_on_purpose(check_run)) {
        check->passed = true;
        check->detail = process_describe_end(check_run->outcome.wait_status,
                                             check_run->outcome.output);
    } else if (!check_run->has_returned) {
        check->detail = describe_failure(check_run);
    }
    text_blank_controls(check->detail);
}

void examine_malloc(struct session *session, size_t index)
{
    struct bench_case *bench = &session->result->cases[index];
    struct check_run listing = {session, bench};
    run_checker(&listing, NULL);
    size_t done = 0;
    for (; listing.has_returned && done < bench->check_count; done++) {
        struct check_run check_run = {session, bench};
        run_checker(&check_run, bench->checks[done].name);
        if (!session_must_end(session))
            judge(&bench->checks[done], &check_run);
        check_run_release(&check_run);
        if (session_must_end(session))
            break;
    }
    while (bench->check_count > done)
        shape_release(&check_shape, &bench->checks[--bench->check_count]);
    if (!session_must_end(session)) {
        free(bench->message);
        bench->status = listing.has_returned ? STATUS_OK : STATUS_CRASHED;
        bench->message =
            listing.has_returned ? NULL : describe_failure(&listing);
    }
    check_run_release(&listing);
    session_note_work(session);
}
