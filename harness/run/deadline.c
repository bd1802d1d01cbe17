#include "harness/run/deadline.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "harness/analysis/turns.h"

enum { FORKS_FIRST = 3, SPINNERS_PER_CPU = 2 };

/* A deadline is met to about this, on a busy machine too. */
#define DEADLINE_SHARE 0.02
#define DEADLINE_SLACK_NS (12 * MS_NS)

/* Below this share of a CPU, a program would not notice the spinners. */
#define BUSY_SHARE 0.25

/* Of its usual CPU time. Beside the spinners, it would get a third. */
#define LESS_WORK_SHARE 0.75

struct spinners {
    pthread_t *threads;
    size_t count;
    atomic_bool is_over;
};

static void *spin(void *is_over)
{
    while (!*(atomic_bool *)is_over)
        continue;
    return NULL;
}

static void start_spinners(struct spinners *spinners,
                           const struct run_settings *settings)
{
    cpu_set_t cpus[CPU_SETS] = {settings->cpus};
    if (!settings->pinned)
        sched_getaffinity(0, sizeof cpus, cpus);
    /* Signals are for the driver's own thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (size_t i = 0; i < (size_t)CPU_SETSIZE * SPINNERS_PER_CPU; i++) {
        pthread_t thread;
        if (!CPU_ISSET(i / SPINNERS_PER_CPU, cpus) ||
            pthread_create(&thread, NULL, spin, &spinners->is_over) != 0)
            continue;
        cpu_set_t only = {0};
        CPU_SET(i / SPINNERS_PER_CPU, &only);
        pthread_setaffinity_np(thread, sizeof only, &only);
        *APPEND(spinners->threads, spinners->count) = thread;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static struct intake *run_slowed(struct session *session, size_t index)
{
    struct spinners spinners = {0};
    start_spinners(&spinners, session->settings);
    struct intake *intake = session_run_aside(session, index);
    spinners.is_over = true;
    for (size_t i = 0; i < spinners.count; i++)
        pthread_join(spinners.threads[i], NULL);
    free(spinners.threads);
    return intake;
}

static double slack_ns(double wall_ns)
{
    return DEADLINE_SHARE * wall_ns + (double)DEADLINE_SLACK_NS;
}

static bool is_suspect(const struct session *session, size_t index)
{
    const struct bench_case *bench = &session->result->cases[index];
    struct summary wall = summary_of_case(bench, metric_named("wall_ns"), 0);
    double stop_ns = (double)session->cases[index].benchmark->stop_after_ns;
    return wall.max - wall.min <= slack_ns(wall.min) &&
           wall.min > 4 * slack_ns(wall.min) &&
           (stop_ns == 0 || wall.max < stop_ns) &&
           summary_of_case(bench, metric_named("cpu_ns"), 0).max >
               BUSY_SHARE * wall.min;
}

static bool meets_deadline(struct session *session, size_t index)
{
    struct intake *slowed = run_slowed(session, index);
    const struct bench_case *bench = &session->result->cases[index];
    const struct metric *wall = metric_named("wall_ns"),
                        *cpu = metric_named("cpu_ns");
    double usual_ns = summary_of_case(bench, wall, 0).max;
    bool meets = metric_value(wall, &slowed->fork) <=
                     usual_ns + 3 * slack_ns(usual_ns) &&
                 metric_value(cpu, &slowed->fork) <
                     LESS_WORK_SHARE * summary_of_case(bench, cpu, 0).min;
    intake_free(slowed);
    return meets;
}

static void refuse(struct bench_case *bench)
{
    bench->status = STATUS_INVALID;
    free(bench->message);
    bench->message = text_format(
        "%s until a deadline: with less CPU, it took as long and did less. So "
        "its time says nothing; give it a fixed amount of work, or judge a "
        "count "
        "that it prints, as by --score='done:higher:([0-9]+) requests'",
        case_is_server(bench) ? "its load runs" : "it runs");
}

void deadline_check(struct session *session, const size_t *cases, size_t count)
{
    const struct criteria *judged = &session->settings->judged;
    bool judges_time = judged->count == 0 &&
                       turns_can_judge(criterion_judged(session->result).cost);
    for (size_t i = 0; i < judged->count; i++)
        judges_time |= turns_can_judge(judged->items[i].cost);
    for (size_t i = 0; judges_time && count > 1 && i < count; i++) {
        const struct session_case *own = &session->cases[cases[i]];
        if (!own->contender->program || own->was_slowed ||
            session->result->cases[cases[i]].fork_count != FORKS_FIRST ||
            case_failed(&session->result->cases[cases[i]]) ||
            !is_suspect(session, cases[i]) || session_must_end(session))
            continue;
        bool is_bound = meets_deadline(session, cases[i]);
        for (size_t j = 0; j < session->result->case_count; j++) {
            if (session->cases[j].contender->program != own->contender->program)
                continue;
            session->cases[j].was_slowed = true;
            if (is_bound && session->result->cases[j].status == STATUS_OK)
                refuse(&session->result->cases[j]);
        }
    }
}
