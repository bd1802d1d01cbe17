#include "harness/run/session.h"

#include <gsl/gsl_randist.h>
#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "harness/analysis/doubts.h"
#include "harness/process/interrupt.h"
#include "harness/process/request.h"
#include "harness/run/checks/checksums.h"
#include "harness/run/checks/fork_checks.h"

enum { HANG_FACTOR = 4 };

static bool keep_going(void *context)
{
    return !session_must_end(context);
}

void session_init(struct session *session, const struct lab *lab,
                  struct result *result, const struct run_settings *settings)
{
    *session = (struct session){
        .lab = lab,
        .result = result,
        .settings = settings,
        .order = memory_checked(gsl_rng_alloc(gsl_rng_mt19937)),
        .start_ns = lab->now_ns(),
        .referee = {lab, settings, keep_going, session},
    };
    gsl_rng_set(session->order, (uint32_t)random_scramble(settings->seed));

    char now[32];
    struct tm parts;
    strftime(now, sizeof now, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&(time_t){time(NULL)}, &parts));
    result->started_at = text_copy(now);
    result->mode = settings->mode;
    result->seed = (int64_t)settings->seed;
}

int64_t session_elapsed_ns(const struct session *session)
{
    return session->lab->now_ns() - session->start_ns;
}

bool session_is_out_of_time(const struct session *session)
{
    int64_t deadline_ns = session->settings->deadline_ns;
    return deadline_ns > 0 && session_elapsed_ns(session) >= deadline_ns;
}

bool session_must_end(const struct session *session)
{
    return interrupt_signal() || session_is_out_of_time(session);
}

bool session_has_time(const struct session *session, int64_t limit_ns)
{
    return !session_must_end(session) && session_elapsed_ns(session) < limit_ns;
}

static void warn_if_cut_short(struct session *session)
{
    if (!session->result->complete && !interrupt_signal() &&
        session_is_out_of_time(session))
        result_warn(session->result, OUT_OF_TIME_CODE,
                    "--max-time ran out before there was an answer; raise it, "
                    "or measure less");
}

/* The reference's fork is left out of the result. */
static char *ask_referee(void *context, size_t index)
{
    struct session *session = context;
    return text_copy(
        referee_ruling(&session->referee, session->cases[index].benchmark, NULL)
            ->checksum);
}

/* Only after a case's first fork, since its later ones must agree with that. */
static void settle_checksums(struct session *session)
{
    if (session->has_new_checksum)
        checksums_settle(session->result, ask_referee, session);
    session->has_new_checksum = false;
}

void session_finish(struct session *session)
{
    struct result *result = session->result;
    for (size_t i = 0; i < result->case_count; i++)
        contender_describe_use(session->cases[i].contender, &result->cases[i]);
    settle_checksums(session);
    result->elapsed_ns = session_elapsed_ns(session);
    warn_if_cut_short(session);
    conditions_finish(&session->conditions, result);
    doubts_add(result, !session->uneven_rounds);
}

void session_release(struct session *session)
{
    for (size_t i = 0; i < session->result->case_count; i++)
        free(session->cases[i].call_bounds);
    free(session->cases);
    free(session->still_in);
    referee_release(&session->referee);
    gsl_rng_free(session->order);
}

static void copy_record(struct allocator_record *to,
                        const struct allocator_record *from)
{
    struct error impossible;
    json_t *json = shape_to_json(&allocator_shape, from);
    shape_from_json(&allocator_shape, to, json, &impossible);
    json_decref(json);
}

size_t session_add_case(struct session *session,
                        const struct benchmark *benchmark,
                        const struct contender *contender)
{
    const struct allocator *allocator = contender->allocator;
    struct result *result = session->result;
    size_t index = result->case_count, count = index;
    *APPEND(session->cases, count) = (struct session_case){
        benchmark, contender, session->settings->timeout_ns};

    struct bench_case *bench =
        APPEND_SHAPED(case_shape, result->cases, result->case_count);
    bench->label = text_copy(contender->label);
    if (contender->program)
        bench->command = text_copy(contender->program->text);
    bench->workload = text_copy(benchmark->name);
    bench->revision = benchmark->revision;
    bench->params = json_incref(benchmark->params);
    bench->chosen = json_incref(benchmark->chosen);
    bench->inputs = json_incref(contender->program ? contender->program->inputs
                                                   : benchmark->inputs);
    bench->threads = (int64_t)benchmark->threads;
    bench->predicted_live_bytes =
        benchmark->live_bytes ? (int64_t)benchmark->live_bytes : UNKNOWN;
    bench->warmup_ns =
        benchmark->warmup_ns ? (int64_t)benchmark->warmup_ns : UNKNOWN;
    bench->iteration_ns =
        benchmark->iteration_ns ? (int64_t)benchmark->iteration_ns : UNKNOWN;
    if (benchmark->trace) {
        bench->trace = memory_new(1, sizeof *bench->trace);
        *bench->trace = benchmark->trace->record;
        bench->trace->bytes = benchmark->trace_bytes;
    }
    bench->status = STATUS_INTERRUPTED;
    bench->message =
        text_copy("the run ended before a fork of this case had finished");
    copy_record(&bench->allocator, &allocator->record);
    contender_describe_use(contender, bench);

    for (size_t i = 0; i < allocator->doubts.count; i++)
        result_warn_once(result, "setting", "%s: %s", allocator->spec.label,
                         allocator->doubts.items[i]);
    if (json_object_get(allocator->record.effective, "libc"))
        result_warn(result, "bundled-libc",
                    "system is the bundle's glibc, not the board's own malloc; "
                    "for that one, use make worker and system:worker=PATH");
    int64_t cpus = json_integer_value(json_object_get(result->machine, "cpus"));
    uint64_t busy_threads = benchmark->busy_threads;
    if (cpus > 0 && (int64_t)busy_threads > cpus)
        result_warn(result, "oversubscribed",
                    "%" PRIu64 " threads outnumber the %" PRId64
                    " CPUs, so they take turns and cannot show scaling; use "
                    "fewer threads or more CPUs",
                    busy_threads, cpus);
    return index;
}

struct running {
    struct session *session;
    const struct bench_case *bench;
    int64_t cut_off_ns; /* Into the session; 0 for never. */
};

static bool on_tick(void *context)
{
    const struct running *running = context;
    conditions_sample(&running->session->conditions, running->session->result,
                      session_elapsed_ns(running->session));
    const struct session_observer *observer = &running->session->observer;
    if (observer->on_progress)
        observer->on_progress(observer->context, running->bench);
    return !session_must_end(running->session) &&
           (!running->cut_off_ns ||
            session_elapsed_ns(running->session) < running->cut_off_ns);
}

static void on_pause(void *context, const struct pause *pause)
{
    const struct running *running = context;
    const struct session_observer *observer = &running->session->observer;
    if (observer->on_pause)
        observer->on_pause(observer->context, running->bench, pause);
}

/* A real fork knows better than the probe: threads start markers, for one. */
static void update_effective(struct allocator_record *record, json_t *effective)
{
    if (!effective)
        return;
    json_t *merged =
        record->effective ? json_copy(record->effective) : json_object();
    json_object_update(merged, effective);
    json_decref(record->effective);
    record->effective = merged;
}

static void take_doubts(struct result *result, struct intake *intake)
{
    for (size_t i = 0; i < intake->doubts.count; i++) {
        char *message = intake->doubts.items[i];
        const char *code = strsep(&message, "=");
        result_warn(result, code, "%s", message);
    }
}

void session_note_work(struct session *session)
{
    session->result->elapsed_ns = session_elapsed_ns(session);
    if (session->observer.on_fork)
        session->observer.on_fork(session->observer.context);
}

void session_keep_fork(struct session *session, size_t index,
                       struct intake *intake, int64_t round)
{
    struct bench_case *bench = &session->result->cases[index];
    fork_check_work(session->result, session->cases, index, &session->referee,
                    intake);
    fork_check_figures(&session->settings->judged, intake);
    session->has_new_checksum |=
        bench->fork_count == 0 && intake->fork.checksum && !bench->command;
    take_doubts(session->result, intake);
    session->cases[index].looks += intake->looks;
    session->cases[index].looks_awake += intake->looks_awake;
    if (intake->needs_library)
        text_replace(&bench->needs_library, intake->needs_library);
    if (!bench->memory) {
        bench->memory = intake->breakdown;
        intake->breakdown = NULL;
    }
    if (!bench->allocator.version)
        bench->allocator.version = text_copy(intake->allocator.version);
    update_effective(&bench->allocator, intake->allocator.effective);
    struct fork *fork = APPEND(bench->forks, bench->fork_count);
    *fork = intake_take_fork(intake);
    fork->order = session->forks_run++;
    fork->round = round;
    bench->status = fork->status;
    free(bench->message);
    bench->message = text_copy(fork->message);
    if (intake->slow_calls && fork->status == STATUS_OK)
        worst_call_update(&session->cases[index].call_bounds,
                          intake->slow_calls, bench);
    session_note_work(session);
}

static struct measurement measurement_of(struct running *running, int64_t round)
{
    struct session *session = running->session;
    const struct session_case *own =
        &session->cases[running->bench - session->result->cases];
    int64_t patience_ns = 0;
    if (allocator_is_foreign(own->contender->allocator))
        patience_ns = referee_patience_ns(
            referee_ruling(&session->referee, own->benchmark, NULL),
            own->benchmark);
    return (struct measurement){
        .patience_ns = patience_ns,
        .benchmark = own->benchmark,
        .allocator = own->contender->allocator,
        .settings = session->settings,
        .program = own->contender->program,
        .is_trimmed = own->contender->is_trimmed,
        .round = round,
        .earlier_forks = running->bench->fork_count,
        .timeout_ns = own->timeout_ns,
        .on_tick = on_tick,
        .context = running,
    };
}

/* A fork that met Ctrl-Z is run again, unless it is a soak's. So is one in
 * which a script turned out to start a program that is linked to another
 * malloc, or to a collector that a soak must watch. */
static struct intake *measure_whole(struct running *running, int64_t round)
{
    struct measurement measurement = measurement_of(running, round);
    for (;;) {
        struct intake *intake = intake_new();
        intake->detailed = running->bench->fork_count == 0;
        intake->on_pause = on_pause;
        intake->context = running;
        running->session->under_way = intake;
        running->session->lab->measure_fork(&measurement, intake);
        running->session->under_way = NULL;
        struct program *program =
            running->session
                ->cases[running->bench - running->session->result->cases]
                .contender->program;
        if (intake->libc && program && !program->libc_preload) {
            program->libc_preload = text_copy(intake->libc);
            text_replace(&program->linked_malloc, intake->linked_malloc);
        } else if (intake->needs_restart && program && !program->collector) {
            program->collector = text_copy(intake->linked_collector);
        } else if (!intake->suspended || measurement.benchmark->soak_ns) {
            return intake;
        }
        intake_free(intake);
    }
}

/* The longest that any fork of the case's benchmark has taken; 0 if none has
 * ended well. */
static int64_t usual_fork_ns(const struct session *session, size_t index)
{
    int64_t longest_ns = 0;
    for (size_t i = 0; i < session->result->case_count; i++) {
        const struct fork *fork =
            session->cases[i].benchmark == session->cases[index].benchmark &&
                    session->cases[i].contender->program ==
                        session->cases[index].contender->program
                ? case_first_fork(&session->result->cases[i])
                : NULL;
        longest_ns = fork ? GREATER(longest_ns, fork->elapsed_ns) : longest_ns;
    }
    return longest_ns;
}

/* Fails a case whose fork was cut off after far longer than others take. */
static bool fail_if_hung(struct session *session, size_t index, int64_t round)
{
    int64_t usual_ns = usual_fork_ns(session, index),
            ran_ns = session->cases[index].cut_off_after_ns;
    if (usual_ns == 0 || ran_ns < HANG_FACTOR * usual_ns + SECOND_NS ||
        interrupt_signal())
        return false;
    struct intake *intake = intake_new();
    intake_fail(intake, STATUS_TIMEOUT,
                "still running after %s, where other forks end within %s, so "
                "it seems to hang; "
                "raise --max-time if it is only slow",
                units_time((double)ran_ns).text,
                units_time((double)usual_ns).text);
    session_keep_fork(session, index, intake, round);
    intake_free(intake);
    session->cases[index].cut_off_after_ns = 0;
    return true;
}

/* `patience_ns` may be 0, for as long as there is time. */
static bool run_fork(struct session *session, size_t index, int64_t round,
                     int64_t patience_ns)
{
    session->cases[index].cut_off_after_ns = 0;
    if (session_must_end(session))
        return false;
    struct bench_case *bench = &session->result->cases[index];
    int64_t start_ns = session_elapsed_ns(session);
    struct running running = {session, bench,
                              patience_ns ? start_ns + patience_ns : 0};
    on_tick(&running);

    struct intake *intake = measure_whole(&running, round);
    bool finished = intake->fork.status != STATUS_INTERRUPTED ||
                    intake->fork.vitals_count > 0;
    if (finished)
        session_keep_fork(session, index, intake, round);
    else
        session->cases[index].cut_off_after_ns =
            session_elapsed_ns(session) - start_ns;
    intake_free(intake);
    if (!finished)
        fail_if_hung(session, index, round);
    return finished && bench->status == STATUS_OK;
}

/* One fork that hangs must not take all of --max-time from `sharers` cases. */
static int64_t patience_ns(const struct session *session, size_t index,
                           size_t sharers)
{
    int64_t deadline_ns = session->settings->deadline_ns;
    if (deadline_ns == 0)
        return 0;
    int64_t usual_ns = usual_fork_ns(session, index);
    if (usual_ns == 0)
        return deadline_ns / (int64_t)LESSER(sharers, 3);
    return GREATER(deadline_ns / 3, HANG_FACTOR * usual_ns + 2 * SECOND_NS);
}

bool session_run_fork(struct session *session, size_t index)
{
    return run_fork(session, index,
                    case_last_round(&session->result->cases[index]) + 1,
                    patience_ns(session, index, 1));
}

struct intake *session_run_aside(struct session *session, size_t index)
{
    return measure_whole(
        &(struct running){session, &session->result->cases[index]}, 0);
}

bool session_run_in_turns(struct session *session, struct turn_taker *sides,
                          size_t count, int64_t turn_ns, bool uses_all_cpus)
{
    gsl_ran_shuffle(session->order, sides, count, sizeof *sides);
    struct running running[MOST_IN_TURNS];
    struct measurement measurements[MOST_IN_TURNS];
    struct intake *intakes[MOST_IN_TURNS];
    for (size_t i = 0; i < count; i++) {
        running[i] =
            (struct running){session, &session->result->cases[sides[i].index]};
        /* The round only chooses the jitter, which should vary here too. */
        measurements[i] = measurement_of(&running[i], session->forks_run);
        measurements[i].turn_ns = turn_ns;
        measurements[i].expected_ns = sides[i].expected_ns;
        measurements[i].uses_all_cpus = uses_all_cpus;
        measurements[i].watch =
            session->cases[sides[i].index].is_watched_quickly ? WATCH_QUICK
                                                              : WATCH_THOROUGH;
        measurements[i].has_own_tmpdir =
            session->cases[sides[i].index].has_own_tmpdir;
        sides[i].intake = intakes[i] = intake_new();
    }
    bool started = session->lab->measure_in_turns(measurements, intakes, count);
    session->forks_run += (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        if (intakes[i]->suspended)
            intakes[i]->fork.status = STATUS_INTERRUPTED;
        else
            fork_check_work(session->result, session->cases, sides[i].index,
                            &session->referee, intakes[i]);
    }
    return started;
}

bool session_run_round(struct session *session, const size_t *indices,
                       size_t count, int64_t round, bool fail_fast)
{
    size_t *order = memory_new(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = indices ? indices[i] : i;
    if (count > 1)
        gsl_ran_shuffle(session->order, order, count, sizeof *order);
    bool whole = true, has_put_off = false;
    for (size_t i = 0; whole && i < count; i++) {
        if (case_failed(&session->result->cases[order[i]]) ||
            run_fork(session, order[i], round,
                     patience_ns(session, order[i], has_put_off ? 1 : count)))
            continue;
        bool is_put_off = session->cases[order[i]].cut_off_after_ns > 0;
        has_put_off |= is_put_off;
        whole = (is_put_off || !fail_fast) && !session_must_end(session);
    }
    /* By now the others show how long a fork should take. */
    for (size_t i = 0; has_put_off && i < count; i++)
        if (session->cases[order[i]].cut_off_after_ns > 0 &&
            (fail_if_hung(session, order[i], round) ||
             !run_fork(session, order[i], round,
                       patience_ns(session, order[i], 1))))
            whole &= !fail_fast && !session_must_end(session);
    free(order);
    settle_checksums(session);
    return whole;
}
