#include "harness/run/checks/conformance.h"

#include <math.h>

#include "harness/plan/plan.h"
#include "harness/process/interrupt.h"
#include "harness/run/session.h"

#define SMALL "live=256K"

/* Filling a heap that is too small is less work than the trial before it. */
#define EXHAUSTION_MARGIN_NS (5 * SECOND_NS)
enum { EXHAUSTION_FACTOR = 4 };

struct trial {
    const char *title;
    const char *workload; /* NULL: the first that the worker has run. */
    const char *values;   /* Of its flags: "NAME=VALUE ..." */
    uint64_t warmup, iterations, iteration_ns, soak_ns;
    const char *heap; /* Only for a worker that has this key. */
    enum status expected;
};

static const struct trial trials[] = {
    {"classic, with odd constants", "classic",
     "stretch-depth=9 long-lived-depth=0 array-size=7 min-depth=0 max-depth=7 "
     "depth-step=3"},
    {"classic, with holes", "classic", SMALL " holes=1"},
    {"mutate, with odd constants", "mutate",
     "subtrees=37 tree-depth=0 share=33 cycles=3 garbage=5"},
    {"cache, keyed by identity", "cache",
     "key=identity statements=3 requests=200 rows=5", .iterations = 3},
    {"warm-up and iterations", NULL, SMALL, .warmup = 2, .iterations = 3},
    {"iterations of a set time", NULL, SMALL, .iterations = 2,
     .iteration_ns = 50 * MS_NS},
    {"two teams", NULL, SMALL " threads=2"},
    {"a soak", NULL, SMALL, .soak_ns = 300 * MS_NS},
    {"a fixed heap", NULL, "live=2M", .heap = "10x"},
    {"a heap that is too small", NULL, "live=16M", .heap = "0.25x",
     .expected = STATUS_OOM},
};

struct examiner {
    const struct conformance *request;
    char *spec;
    const struct contender *contender;
    const char *first_workload;
    bool failed, stalled;
    int64_t last_trial_ns;
};

static void report(struct examiner *examiner, const char *title,
                   enum trial_outcome outcome, const char *remark)
{
    examiner->failed |= outcome == TRIAL_FAILED;
    examiner->request->on_trial(title, outcome, remark);
}

static bool plan_trial(struct plan *plan, const struct trial *trial,
                       const char *workload,
                       const struct run_settings *settings, struct error *err)
{
    struct plan_request request = {
        .warmup = (int64_t)trial->warmup,
        .iterations = (int64_t)GREATER(trial->iterations, 1),
        .warmup_ns = UNKNOWN,
        .iteration_ns = (int64_t)trial->iteration_ns,
        .available_bytes = (uint64_t)settings->available_bytes};
    struct words values = {0};
    words_add(&request.workloads, "%s", workload);
    words_split(&values, trial->values, " ");
    for (size_t i = 0; i < values.count; i++) {
        char *value = values.items[i];
        const char *name = strsep(&value, "=");
        plan_request_set(&request, name, value);
    }
    bool ok = plan_build(plan, &request, err);
    plan_request_release(&request);
    words_free(&values);
    if (ok)
        plan->benchmarks->soak_ns = trial->soak_ns;
    return ok;
}

static bool check_pauses(const struct fork *fork, struct error *err)
{
    double claimed_ns = 0, listed_ns = 0;
    for (size_t i = 0; i < fork->iteration_count; i++)
        if (!fork->iterations[i].warmup)
            claimed_ns += (double)GREATER(fork->iterations[i].gc_ns, 0);
    for (size_t i = 0; i < fork->pause_count; i++)
        if (fork->pauses[i].measured_at_ns != UNKNOWN)
            listed_ns += (double)fork->pauses[i].duration_ns;
    return listed_ns == 0 || fork->pauses_dropped > 0 ||
           fabs(listed_ns - claimed_ns) <= 0.01 * listed_ns ||
           error_set(err,
                     "its measured pauses add up to %s, but its gc_ns to %s",
                     units_time(listed_ns).text, units_time(claimed_ns).text);
}

/* The session's referee has checked the work itself. */
static bool check_fork(const struct trial *trial, const struct backend *backend,
                       const struct fork *fork, struct error *err)
{
    if (fork->status == STATUS_TIMEOUT && trial->expected == STATUS_OOM)
        return error_set(err,
                         "it was still running after %s; fail as oom once a "
                         "collection frees too little",
                         units_time((double)fork->elapsed_ns).text);
    if (fork->status != trial->expected && trial->expected != STATUS_OK)
        return error_set(err, "expected the status %s, not %s%s%s",
                         status_names[trial->expected],
                         status_names[fork->status], fork->message ? ": " : "",
                         fork->message ? fork->message : "");
    if (fork->status != trial->expected)
        return error_set(err, "%s: %s", status_names[fork->status],
                         fork->message);
    if (fork->status != STATUS_OK)
        return true;
    if (trial->soak_ns && fork->vitals_count == 0)
        return error_set(
            err,
            "it sent no 'vitals'; fail as unsupported if soak-ns is not 0");
    if (backend->collects && fork_first_measured(fork)->collections == UNKNOWN)
        return error_set(
            err,
            "it says that it collects, but does not count its collections");
    return check_pauses(fork, err);
}

static void judge(struct examiner *examiner, const struct trial *trial,
                  const struct bench_case *bench)
{
    struct error err;
    examiner->stalled = bench->status == STATUS_TIMEOUT;
    if (bench->fork_count == 0)
        return;
    if (bench->status == STATUS_UNSUPPORTED)
        report(examiner, trial->title, TRIAL_DECLINED, bench->message);
    else if (!check_fork(trial,
                         examiner->contender->allocator->spec.known->backend,
                         bench->forks, &err))
        report(examiner, trial->title, TRIAL_FAILED, err.text);
    else
        report(examiner, trial->title, TRIAL_PASSED, NULL);
    if (bench->status == STATUS_OK && !examiner->first_workload)
        examiner->first_workload = trial->workload;
}

static void run_trial(struct examiner *examiner, const struct trial *trial)
{
    const char *workload =
        trial->workload ? trial->workload : examiner->first_workload;
    bool has_heap =
        examiner->contender->allocator->spec.known->backend->tuning != NULL;
    if (!workload || (trial->heap && !has_heap) || examiner->stalled ||
        interrupt_signal())
        return;
    struct run_settings *settings = examiner->request->settings;
    struct error err;
    struct plan plan = {0};
    char *spec = text_format("%s:" HEAP_KEY "=%s", examiner->spec,
                             trial->heap ? trial->heap : "");
    struct contender *sized =
        trial->heap ? contender_open(spec, NULL, settings, &err) : NULL;
    if ((sized || !trial->heap) &&
        plan_trial(&plan, trial, workload, settings, &err)) {
        struct result result;
        struct session session;
        result_init(&result, "check-worker");
        session_init(&session, &real_lab, &result, settings);
        session_add_case(&session, plan.benchmarks,
                         sized ? sized : examiner->contender);
        if (trial->expected == STATUS_OOM && !settings->timeout_ns)
            session.cases->timeout_ns =
                EXHAUSTION_FACTOR * examiner->last_trial_ns +
                EXHAUSTION_MARGIN_NS;
        session_run_round(&session, NULL, 1, 1, false);
        examiner->last_trial_ns = session_elapsed_ns(&session);
        judge(examiner, trial, result.cases);
        session_release(&session);
        result_release(&result);
    } else {
        report(examiner, trial->title, TRIAL_FAILED, err.text);
    }
    plan_release(&plan);
    contender_free(sized);
    free(spec);
}

static void run_trials(struct examiner *examiner)
{
    for (const struct workload *const *each = workload_list; *each; each++)
        if (!(*each)->replays_trace)
            run_trial(examiner,
                      &(struct trial){(*each)->name, (*each)->name,
                                      (*each)->idle_ns ? SMALL " idle=0"
                                      : (*each)->pace  ? SMALL
                                          " rate=500 span=100ms"
                                                      : SMALL});
    for (size_t i = 0; i < COUNT_OF(trials); i++)
        run_trial(examiner, &trials[i]);
    if (!examiner->first_workload && !examiner->failed && !interrupt_signal())
        report(examiner, "some workload", TRIAL_FAILED,
               "it declined every one");
}

static char *spec_of(const struct words *command)
{
    const struct known_allocator *const *known = catalog;
    while (!(*known)->backend->runs_command)
        known++;
    char *line = words_quote(command), *escaped = spec_escape(line);
    char *spec = text_format("%s:run=%s", (*known)->name, escaped);
    free(line);
    free(escaped);
    return spec;
}

bool conformance_check(const struct conformance *request)
{
    static const char title[] = "describing itself";
    struct examiner examiner = {request, spec_of(request->command)};
    struct error err;
    struct contender *contender =
        contender_open(examiner.spec, NULL, request->settings, &err);
    examiner.contender = contender;
    const struct allocator *allocator = contender ? contender->allocator : NULL;
    if (!allocator || allocator->misbehaviour) {
        report(&examiner, title, TRIAL_FAILED,
               allocator ? allocator->misbehaviour : err.text);
    } else {
        report(&examiner, title, TRIAL_PASSED, NULL);
        run_trials(&examiner);
    }
    contender_free(contender);
    free(examiner.spec);
    return !examiner.failed && !interrupt_signal();
}
