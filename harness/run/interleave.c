#include "harness/run/interleave.h"

#include <math.h>

#include "harness/analysis/turns.h"
#include "harness/model/secrets.h"

/* Long beside the time that caches take to fill, and short beside a machine's
 * changes of speed. */
#define SLICE_NS (40 * MS_NS)
#define TWIN_SLICE_NS (3 * MS_NS)

/* Without own time, waiting shows only roughly. */
#define MOST_WALL_MISMATCH 1.1
#define LEAST_LOOKS 20

/* A program whose CPU time is this far from that of every whole fork did other
 * work. A change in the machine's speed looks the same, but not after a new
 * whole fork. */
#define MOST_WORK_RATIO 1.5
enum { MOST_ODD_RUNS = 3 };

enum { RUNS_PER_CHECK = 5 };

struct interleave_rules interleave_rules_of(struct interleave_choice choice,
                                            const struct metric *judged,
                                            bool are_twins)
{
    int64_t usual_ns = are_twins ? TWIN_SLICE_NS : SLICE_NS;
    return (struct interleave_rules){choice.turn_ns ? choice.turn_ns : usual_ns,
                                     TURNS_BIAS, judged, are_twins};
}

static struct bench_case *case_at(const struct session *session, size_t index)
{
    return &session->result->cases[index];
}

static struct summary figures_of(const struct bench_case *bench,
                                 const char *metric)
{
    return summary_of_case(bench, metric_named(metric), 0);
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
           figures_of(bench, "cpu_ns").median >
               MOST_WALL_MISMATCH * figures_of(bench, "wall_ns").median ||
           (!bench->command && bench->forks->threads > 1);
}

/* Sleeps and timers run on while a process is stopped. */
static const char *obstacle_of_side(const struct session *session, size_t index,
                                    const struct interleave_rules *rules)
{
    const struct bench_case *bench = case_at(session, index);
    const struct session_case *own = &session->cases[index];
    if (bench->fork_count <= own->forks_needed || case_failed(bench))
        return "a side needs a whole fork first";
    if (bench->shares)
        return "two copies could touch each other";
    if (own->unfit_for_turns)
        return own->unfit_for_turns;
    if (own->benchmark->idle_ns > 0)
        return "the workload idles";
    if (benchmark_is_paced(own->benchmark))
        return "its requests arrive by the clock";
    if (own->contender->allocator->command.count > 0 ||
        contender_spec(own->contender)->known->backend->runtime)
        return "a side is a runtime, whose own timers and threads run on";
    /* Other work lengthens some forks, and its own waiting shows in all. */
    double cpu_share = NAN;
    for (size_t i = 0; i < bench->fork_count; i++)
        cpu_share =
            fmax(cpu_share,
                 metric_value(metric_named("cpu_ns"), &bench->forks[i]) /
                     metric_value(metric_named("wall_ns"), &bench->forks[i]));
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
    /* On a busy machine, several processes also lose time in the queue. */
    if (own->looks >= LEAST_LOOKS)
        cpu_share =
            fmax(cpu_share, (double)own->looks_awake / (double)own->looks);
    return cpu_share * MOST_WALL_MISMATCH >= 1 ? NULL
                                               : "a side sleeps or waits";
}

/* The reason, once the pair has had all its attempts. */
static const char *given_up(const struct bench_case *owner,
                            const struct bench_case *rival,
                            const struct interleave_rules *rules)
{
    const struct interleaving *latest = interleaving_latest(owner, rival);
    return latest && (!rules->are_twins || latest->slice_ns > rules->turn_ns)
               ? latest->set_aside
               : NULL;
}

const char *interleave_obstacle(const struct session *session,
                                const size_t *cases, size_t count,
                                const struct interleave_rules *rules)
{
    if (count > MOST_IN_TURNS)
        return "they are too many";
    if (session->settings->mode == MODE_SAMPLE)
        return "a turn's end would count as latency";
    if (!turns_can_judge(rules->judged))
        return "only time and CPU time can be judged in turns; a program's own "
               "clock, for one, runs on while it waits";
    if (session->settings->wrapper.count > 0)
        return "the wrapper would take turns too";
    double all_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const struct bench_case *bench = case_at(session, cases[i]);
        const char *obstacle = obstacle_of_side(session, cases[i], rules);
        for (size_t j = 0; !obstacle && j < count; j++)
            obstacle = given_up(bench, case_at(session, cases[j]), rules);
        if (obstacle)
            return obstacle;
        all_bytes += figures_of(bench, "peak_rss_bytes").max;
    }
    /* With a tenth to spare, since peaks vary and so does what is free. */
    if (1.1 * all_bytes > (double)session->settings->available_bytes)
        return "they do not fit in memory together";
    return NULL;
}

/* Where the pair's next run goes. */
static struct interleaving *open_runs(struct bench_case *owner,
                                      const struct bench_case *rival,
                                      int64_t turn_ns, bool is_check)
{
    struct interleaving *runs = interleaving_latest(owner, rival);
    if (runs && runs->set_aside)
        runs = NULL;
    if (is_check)
        runs = interleaving_check_of(
            owner,
            open_runs(owner, rival, turn_ns * TURNS_CHECK_DIVISOR, false));
    if (runs)
        return runs;
    runs = APPEND_SHAPED(interleaving_shape, owner->interleavings,
                         owner->interleaving_count);
    *runs = (struct interleaving){text_copy(rival->label), turn_ns, is_check};
    return runs;
}

static bool needs_check(const struct bench_case *owner,
                        const struct bench_case *rival)
{
    struct interleaving *runs = interleaving_latest(owner, rival),
                        *check =
                            runs ? interleaving_check_of(owner, runs) : NULL;
    return !check || runs->run_count >= RUNS_PER_CHECK * check->run_count;
}

static int64_t pass_cpu_ns(const struct intake *intake)
{
    return GREATER(llround(metric_value(metric_named("cpu_ns"), &intake->fork)),
                   1);
}

/* What one copy shares, all copies of its program do. If that is a temporary
 * file, they get another try, each with a $TMPDIR of its own. */
static void note_sharing(struct session *session, const struct turn_taker *side)
{
    const struct session_case *own = &session->cases[side->index];
    bool tries_again = side->intake->temporary && !own->has_own_tmpdir;
    secrets_scrub(secrets_of_process(), &side->intake->shared);
    for (size_t i = 0; i < session->result->case_count; i++) {
        if (session->cases[i].contender->program != own->contender->program)
            continue;
        session->cases[i].has_own_tmpdir = tries_again;
        if (!tries_again)
            text_replace(&case_at(session, i)->shares, side->intake->shared);
    }
}

/* A worker's crash or damaged data is its allocator's doing, unless the library
 * rejects a setting on one CPU. Any other failure may come of the turns. */
static void note_failure(struct session *session, const struct turn_taker *side,
                         bool started)
{
    const struct bench_case *bench = case_at(session, side->index);
    const struct fork *fork = &side->intake->fork;
    const char *complaint =
        session->cases[side->index]
            .contender->allocator->spec.known->settings.complaint;
    if (started && session->settings->runner->is_self_contained &&
        (fork->status == STATUS_CRASHED || fork->status == STATUS_INVALID) &&
        !(complaint && strstr(fork->message, complaint))) {
        session_keep_fork(session, side->index, side->intake,
                          case_last_round(bench) + 1);
        return;
    }
    session->cases[side->index].unfit_for_turns = "a side failed in turns";
    result_warn(session->result, "interleaving-failed",
                "%s took no more turns, since a fork of it failed in them "
                "(%s); that round was dropped",
                bench->label, fork->message);
}

/* A worker's checksum proves its work. A program's calls can fail when it is
 * continued, and so end it early; and a new $TMPDIR may lack its caches. */
static bool did_its_work(struct session *session, const struct turn_taker *side)
{
    const struct bench_case *bench = case_at(session, side->index);
    struct session_case *own = &session->cases[side->index];
    struct summary whole = figures_of(bench, "cpu_ns");
    double cpu_ns = (double)pass_cpu_ns(side->intake);
    if (!bench->command ||
        (cpu_ns >= whole.min / MOST_WORK_RATIO &&
         (!own->has_own_tmpdir || cpu_ns <= whole.max * MOST_WORK_RATIO)))
        return true;
    own->forks_needed = bench->fork_count;
    if (++own->odd_runs == MOST_ODD_RUNS)
        own->unfit_for_turns =
            "a side did other work in turns than in a whole fork";
    return false;
}

static bool is_evidence(struct session *session, const struct turn_taker *sides,
                        size_t count, bool started, bool uses_all_cpus)
{
    for (const struct turn_taker *side = sides; side < sides + count; side++)
        if (side->intake->shared) {
            note_sharing(session, side);
            return false;
        }
    bool all_count = true;
    for (const struct turn_taker *side = sides; side < sides + count; side++) {
        struct session_case *own = &session->cases[side->index];
        enum status status = side->intake->fork.status;
        if (status != STATUS_OK && status != STATUS_INTERRUPTED)
            note_failure(session, side, started);
        if (status == STATUS_OK && uses_all_cpus &&
            intake_time_in_turns_ns(side->intake) == UNKNOWN)
            own->unfit_for_turns = "a side does not say when its passes begin";
        all_count &= status == STATUS_OK && !own->unfit_for_turns &&
                     did_its_work(session, side);
    }
    return all_count;
}

static void keep_round(struct session *session, const struct turn_taker *sides,
                       size_t count, int64_t turn_ns, bool is_check,
                       bool uses_all_cpus)
{
    for (const struct turn_taker *side = sides; side < sides + count; side++) {
        struct bench_case *owner = case_at(session, side->index);
        struct session_case *own = &session->cases[side->index];
        own->is_watched_quickly = !side->intake->datagrams;
        own->expected_ns = 0;
        for (size_t i = 0; i < side->intake->turn_count; i++)
            own->expected_ns +=
                side->intake->turns[i].end_ns - side->intake->turns[i].start_ns;
        for (const struct turn_taker *rival = sides; rival < sides + count;
             rival++) {
            if (rival->index <= side->index)
                continue;
            struct interleaving *runs = open_runs(
                owner, case_at(session, rival->index), turn_ns, is_check);
            *APPEND(runs->runs, runs->run_count) = (struct interleaved_run){
                case_last_round(owner), pass_cpu_ns(side->intake),
                pass_cpu_ns(rival->intake),
                uses_all_cpus ? intake_time_in_turns_ns(side->intake) : UNKNOWN,
                uses_all_cpus ? intake_time_in_turns_ns(rival->intake)
                              : UNKNOWN};
        }
    }
    session_note_work(session);
}

void interleave_run(struct session *session, const size_t *cases, size_t count,
                    const struct interleave_rules *rules)
{
    struct turn_taker sides[MOST_IN_TURNS];
    bool uses_all_cpus = false, is_check = false;
    int64_t turn_ns = rules->turn_ns;
    for (size_t i = 0; i < count; i++) {
        const struct bench_case *bench = case_at(session, cases[i]);
        int64_t expected_ns = session->cases[cases[i]].expected_ns;
        sides[i] = (struct turn_taker){
            cases[i], expected_ns
                          ? expected_ns
                          : bench->forks[bench->fork_count - 1].elapsed_ns};
        uses_all_cpus |= needs_all_cpus(bench);
        for (size_t j = i + 1; j < count; j++) {
            const struct bench_case *rival = case_at(session, cases[j]);
            const struct interleaving *runs = interleaving_latest(bench, rival);
            is_check |= !rules->are_twins && needs_check(bench, rival);
            if (runs && (runs->set_aside || runs->slice_ns > rules->turn_ns))
                turn_ns = TURNS_CHECK_DIVISOR * rules->turn_ns;
        }
    }
    turn_ns /= is_check ? TURNS_CHECK_DIVISOR : 1;
    bool started =
        session_run_in_turns(session, sides, count, turn_ns, uses_all_cpus);
    if (is_evidence(session, sides, count, started, uses_all_cpus))
        keep_round(session, sides, count, turn_ns, is_check, uses_all_cpus);
    for (size_t i = 0; i < count; i++)
        intake_free(sides[i].intake);
}

void interleave_check(struct session *session, const size_t *cases,
                      size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct bench_case *owner = case_at(session, cases[i]);
        for (size_t j = i + 1; owner->interleaving_count > 0 && j < count;
             j++) {
            const struct session_case *sides[] = {&session->cases[cases[i]],
                                                  &session->cases[cases[j]]};
            const struct bench_case *rival = case_at(session, cases[j]);
            struct interleaving *runs = interleaving_latest(owner, rival);
            if (!runs || runs->set_aside ||
                sides[0]->benchmark != sides[1]->benchmark)
                continue;
            /* One that is often cut short may have been so in every run. */
            const struct session_case *worse =
                sides[sides[1]->odd_runs > sides[0]->odd_runs];
            runs->set_aside = text_copy(worse->odd_runs >= MOST_ODD_RUNS
                                            ? worse->unfit_for_turns
                                            : turns_fault(owner, rival));
        }
    }
}
