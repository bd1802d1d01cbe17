#include "harness/run/interleave.h"

#include <math.h>

#include "harness/analysis/figures.h"
#include "harness/analysis/turns.h"

/* Without own time, waiting shows only roughly. */
#define MOST_WALL_MISMATCH 1.1
#define MOST_SLICE_RATIO 4.0

enum { MOST_ATTEMPTS = 2, SLICE_GROWTH = 4 };

struct interleave_rules
interleave_rules_for_rivals(struct interleave_choice choice,
                            const struct metric *judged)
{
    return (struct interleave_rules){choice.slice_ns ? choice.slice_ns
                                                     : 20 * MS_NS,
                                     1.1, TURNS_BIAS, judged, choice.asked_for};
}

struct interleave_rules
interleave_rules_for_twins(struct interleave_choice choice,
                           const struct metric *judged)
{
    return (struct interleave_rules){
        choice.slice_ns ? choice.slice_ns : 3 * MS_NS, 1.25, TURNS_BIAS, judged,
        choice.asked_for};
}

static struct bench_case *case_at(const struct session *session, size_t index)
{
    return &session->result->cases[index];
}

static double median_of(const struct bench_case *bench, const char *metric)
{
    return summary_of_case(bench, metric_named(metric), 0.95).median;
}

/* The share of its time for which a case slept or blocked; NaN if unknown. */
static double waiting_share(const struct bench_case *bench)
{
    const struct metric *own = metric_named("own_ns"),
                        *cpu = metric_named("cpu_ns");
    const struct metric *waits = metric_named("voluntary_switches");
    double waiting_ns = 0, own_ns = 0;
    for (const struct fork *fork = bench->forks;
         fork < END_OF(bench->forks, bench->fork_count); fork++) {
        own_ns += metric_value(own, fork);
        /* Otherwise the gap is time that a hypervisor took. */
        if (metric_value(waits, fork) > 0)
            waiting_ns += metric_value(own, fork) - metric_value(cpu, fork);
    }
    return waiting_ns / own_ns;
}

/* The end of a program is noticed late on a busy machine, which looks like
 * waiting in some forks. Its own waiting shows in all. */
static double least_waiting_share(const struct bench_case *bench)
{
    const struct metric *own = metric_named("own_ns"),
                        *cpu = metric_named("cpu_ns");
    double least = NAN;
    for (const struct fork *fork = bench->forks;
         fork < END_OF(bench->forks, bench->fork_count); fork++) {
        double waiting_ns =
            metric_value(own, fork) - metric_value(cpu, fork) - (double)MS_NS;
        least = fmin(least, waiting_ns / metric_value(own, fork));
    }
    return least;
}

/* A server with its load, or threads that work side by side. */
static bool needs_all_cpus(const struct bench_case *bench)
{
    return case_is_server(bench) ||
           median_of(bench, "cpu_ns") >
               MOST_WALL_MISMATCH * median_of(bench, "wall_ns") ||
           (!bench->command && bench->forks->threads > 1);
}

/* Sleeps and timers run on while a process is stopped. */
static const char *obstacle_of_side(const struct session *session, size_t index,
                                    const struct interleave_rules *rules)
{
    const struct bench_case *bench = case_at(session, index);
    const struct session_case *own = &session->cases[index];
    if (bench->shares)
        return "two copies could touch each other";
    if (own->failed_in_turns)
        return "a side failed when both were alive at once";
    if (own->benchmark->idle_ns > 0)
        return "the workload idles";
    if (own->contender->allocator->command.count > 0)
        return "a side is a runtime, whose own timers and threads run on";
    double cpu_share = median_of(bench, "cpu_ns") / median_of(bench, "wall_ns");
    if (isnan(cpu_share))
        return "a side's CPU time is not known";
    if (needs_all_cpus(bench) && own->benchmark->iteration_ns > 0)
        return "a side has several threads, and runs for a set time";
    if (case_is_server(bench))
        return NULL;
    double waiting =
        bench->command ? least_waiting_share(bench) : waiting_share(bench);
    if (isfinite(waiting))
        return waiting > rules->most_waiting ? "a side sleeps or waits" : NULL;
    return cpu_share * MOST_WALL_MISMATCH >= 1 ? NULL
                                               : "a side sleeps or waits";
}

static size_t count_set_aside(const struct bench_case *holder,
                              const struct bench_case *rival)
{
    size_t count = 0;
    for (size_t i = 0; i < holder->interleaving_count; i++)
        count += holder->interleavings[i].set_aside &&
                 text_equal(holder->interleavings[i].rival, rival->label);
    return count;
}

const char *interleave_obstacle(const struct session *session,
                                const size_t pair[2],
                                const struct interleave_rules *rules)
{
    const struct bench_case *holder = case_at(session, pair[0]);
    const struct bench_case *rival = case_at(session, pair[1]);
    if (holder->fork_count == 0 || rival->fork_count == 0 ||
        case_failed(holder) || case_failed(rival))
        return "a side has no whole fork";
    if (count_set_aside(holder, rival) >= MOST_ATTEMPTS)
        return interleaving_latest(holder, rival)->set_aside;
    if (session->settings->mode == MODE_SAMPLE)
        return "a turn's end would count as latency";
    if (!turns_can_judge(rules->judged))
        return "only time and CPU time can be judged in turns; a program's own "
               "clock, for one, runs on while it waits";
    if (session->settings->wrapper.count > 0)
        return "the wrapper would take turns too";

    double both_bytes = 0;
    for (size_t i = 0; i < 2; i++) {
        const char *obstacle = obstacle_of_side(session, pair[i], rules);
        if (obstacle)
            return obstacle;
        both_bytes += summary_of_case(case_at(session, pair[i]),
                                      metric_named("peak_rss_bytes"), 0.95)
                          .max;
    }
    /* With a tenth to spare, since peaks vary and so does what is free. */
    if (1.1 * both_bytes > (double)session->settings->available_bytes)
        return "the two do not fit in memory together";
    return NULL;
}

static struct interleaving *
open_interleaving(struct bench_case *holder, const struct bench_case *rival,
                  const struct interleave_rules *rules)
{
    struct interleaving *latest = interleaving_latest(holder, rival);
    if (latest && !latest->set_aside)
        return latest;
    int64_t slice_ns =
        latest ? SLICE_GROWTH * latest->slice_ns : rules->slice_ns;
    latest = APPEND_SHAPED(interleaving_shape, holder->interleavings,
                           holder->interleaving_count);
    latest->rival = text_copy(rival->label);
    latest->slice_ns = slice_ns;
    return latest;
}

/* The holder's part of the CPU, such that both finish together. */
static double holder_share(const struct bench_case *holder,
                           const struct bench_case *rival,
                           const struct interleaving *interleaving)
{
    double ratio = ratio_of_cases(holder, rival,
                                  metric_named(needs_all_cpus(holder) ||
                                                       needs_all_cpus(rival)
                                                   ? "wall_ns"
                                                   : "cpu_ns"),
                                  0.95)
                       .value;
    if (interleaving->run_count > 0) {
        struct logs logs = turns_logs(interleaving, metric_named("wall_ns"));
        ratio = exp(summary_of(logs.items, logs.count, 0.95).median);
        free(logs.items);
    }
    /* Iterations of a set time end together whatever their speed. */
    if (!isfinite(ratio) || holder->iteration_ns != UNKNOWN)
        ratio = 1;
    ratio = fmin(fmax(ratio, 1 / MOST_SLICE_RATIO), MOST_SLICE_RATIO);
    return ratio / (1 + ratio);
}

/* A worker's failure is its allocator's, and fails the case; unless the library
 * rejects a setting on one CPU. A program's may come of meeting its other copy,
 * over a file or a port. */
static void note_failure(struct session *session, const struct turn_taker *side)
{
    const struct bench_case *bench = case_at(session, side->index);
    const char *complaint =
        session->cases[side->index]
            .contender->allocator->spec.known->settings.complaint;
    bool rejects_one_cpu =
        complaint && strstr(side->intake->fork.message, complaint);
    if (session->settings->runner->is_self_contained && !rejects_one_cpu) {
        session_keep_fork(session, side->index, side->intake,
                          case_last_round(bench) + 1);
        return;
    }
    session->cases[side->index].failed_in_turns = true;
    result_warn(session->result, "interleaving-failed",
                "interleaving was given up, since a fork on %s failed when it "
                "took turns with another (%s); "
                "if two copies cannot run at once, use --interleave=off",
                bench->label, side->intake->fork.message);
}

static int64_t pass_cpu_ns(const struct turn_taker *side)
{
    return GREATER(
        llround(metric_value(metric_named("cpu_ns"), &side->intake->fork)), 1);
}

static void add_run(struct session *session, const size_t pair[2],
                    struct interleaving *interleaving)
{
    struct bench_case *holder = case_at(session, pair[0]);
    const struct bench_case *rival = case_at(session, pair[1]);
    int64_t both_ns = 2 * interleaving->slice_ns;
    int64_t holder_ns =
        llround((double)both_ns * holder_share(holder, rival, interleaving));
    bool uses_all_cpus = interleaving->run_count > 0
                             ? interleaving->runs->wall_ns > 0
                             : needs_all_cpus(holder) || needs_all_cpus(rival);
    struct turn_taker sides[] = {{pair[0], holder_ns, uses_all_cpus},
                                 {pair[1], both_ns - holder_ns, uses_all_cpus}};
    session_run_in_turns(session, sides);

    bool finished = true;
    int64_t wall_ns[2];
    for (size_t i = 0; i < 2; i++) {
        enum status status = sides[i].intake->fork.status;
        wall_ns[i] =
            uses_all_cpus ? intake_time_in_turns_ns(sides[i].intake) : UNKNOWN;
        if (status == STATUS_OK && uses_all_cpus && wall_ns[i] == UNKNOWN)
            session->cases[pair[i]].failed_in_turns = true;
        finished &=
            status == STATUS_OK && !session->cases[pair[i]].failed_in_turns;
        if (status != STATUS_OK && status != STATUS_INTERRUPTED)
            note_failure(session, &sides[i]);
    }
    if (finished) {
        *APPEND(interleaving->runs, interleaving->run_count) =
            (struct interleaved_run){
                case_last_round(holder), pass_cpu_ns(&sides[0]),
                pass_cpu_ns(&sides[1]), wall_ns[0], wall_ns[1]};
        session_note_work(session);
    }
    for (size_t i = 0; i < 2; i++)
        intake_free(sides[i].intake);
}

bool interleave_may_copy(struct session *session, size_t index,
                         const struct interleave_rules *rules)
{
    const struct program *program = session->cases[index].contender->program;
    const struct bench_case *bench = case_at(session, index);
    /* The user's word is taken for the program, but not for the commands around
     * it. */
    bool is_vouched_for =
        !program || (rules->was_asked_for && !program->steps.load &&
                     !program->steps.prepare && !program->steps.conclude);
    if (!is_vouched_for && !session->cases[index].was_watched)
        session_watch_sharing(session, index);
    return !bench->shares;
}

void interleave_run(struct session *session, const size_t pair[2],
                    const struct interleave_rules *rules)
{
    if (interleave_may_copy(session, pair[0], rules) &&
        interleave_may_copy(session, pair[1], rules))
        add_run(session, pair,
                open_interleaving(case_at(session, pair[0]),
                                  case_at(session, pair[1]), rules));
}

void interleave_run_shorter(struct session *session, const size_t pair[2])
{
    struct bench_case *holder = case_at(session, pair[0]);
    const struct bench_case *rival = case_at(session, pair[1]);
    struct interleaving *checked = interleaving_latest(holder, rival);
    struct interleaving *check = interleaving_check_of(holder, checked);
    if (!check) {
        int64_t slice_ns = checked->slice_ns / SLICE_GROWTH;
        check = APPEND_SHAPED(interleaving_shape, holder->interleavings,
                              holder->interleaving_count);
        *check = (struct interleaving){text_copy(rival->label), slice_ns,
                                       .is_check = true};
    }
    add_run(session, pair, check);
}

void interleave_check(struct session *session, const size_t pair[2],
                      const struct interleave_rules *rules)
{
    const struct bench_case *holder = case_at(session, pair[0]);
    const struct bench_case *rival = case_at(session, pair[1]);
    struct interleaving *interleaving = interleaving_latest(holder, rival);
    if (interleaving && !interleaving->set_aside)
        interleaving->set_aside =
            text_copy(turns_fault(holder, rival, rules->most_slowdown));
}
