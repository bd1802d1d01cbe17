#include "harness/process/intake.h"

#include <string.h>

#include "harness/base/clock.h"
#include "harness/base/text.h"
#include "harness/model/pauses.h"

enum {
    MAX_LISTED_PAUSES = 10000,
    MAX_WINDOWED_PAUSES = 1 << 18,
    MAX_MOMENTS = 512
};

struct intake *intake_new(void)
{
    struct intake *intake = memory_new(1, sizeof *intake);
    shape_init(&fork_shape, &intake->fork);
    shape_init(&allocator_shape, &intake->allocator);
    intake->start_ns = clock_now_ns();
    intake->readings_per_moment = 1;
    intake->highest_rss_bytes = UNKNOWN;
    return intake;
}

void intake_free(struct intake *intake)
{
    shape_release(&fork_shape, &intake->fork);
    shape_release(&allocator_shape, &intake->allocator);
    free(intake->backend);
    free(intake->family);
    free(intake->measured_pauses);
    free(intake);
}

void intake_fail(struct intake *intake, enum status status, const char *format,
                 ...)
{
    if (intake->fork.status != STATUS_OK)
        return;
    va_list args;
    va_start(args, format);
    intake->fork.status = status;
    intake->fork.message = text_vformat(format, args);
    va_end(args);
}

/* Takes the next NAME=VALUE off a record. */
static bool next_field(char **rest, char **name, char **value)
{
    while (*rest) {
        *value = strsep(rest, "\t");
        *name = strsep(value, "=");
        if (*value)
            return true;
    }
    return false;
}

static void fill(const struct shape *shape, void *item, char *fields)
{
    char *name, *value;
    while (item && next_field(&fields, &name, &value))
        shape_set(shape, item, name, value);
}

static void take_facts(struct intake *intake, char *fields)
{
    char *name, *value;
    while (next_field(&fields, &name, &value)) {
        if (strcmp(name, "pid") == 0)
            intake->pid = (pid_t)strtol(value, NULL, 10);
        else if (strcmp(name, "command_status") == 0)
            intake->command_status = (int)strtol(value, NULL, 10);
        else if (strcmp(name, "sampled") == 0)
            intake->sampled = strcmp(value, "1") == 0;
        else if (strcmp(name, "backend") == 0)
            text_replace(&intake->backend, value);
        else if (strcmp(name, "family") == 0)
            text_replace(&intake->family, value);
        else
            shape_set(&allocator_shape, &intake->allocator, name, value);
    }
}

static void take_settings(struct intake *intake, char *fields)
{
    char *name, *value;
    if (!intake->allocator.effective)
        intake->allocator.effective = json_object();
    while (next_field(&fields, &name, &value))
        json_object_set_new(intake->allocator.effective, name,
                            shape_json_text(value));
}

static void take_failure(struct intake *intake, char *fields)
{
    if (intake->fork.status != STATUS_OK)
        return;
    intake->refused = fields && text_starts_with(fields, "status=refused\t");
    intake->fork.status = STATUS_CRASHED;
    fill(&fork_shape, &intake->fork, fields);
}

static void take_pause(struct intake *intake, char *fields)
{
    struct fork *fork = &intake->fork;
    struct pause pause;
    fill(&pause_shape, shape_init(&pause_shape, &pause), fields);
    if (pause.at_ns < intake->start_ns || pause.duration_ns < 0)
        return;
    pause.at_ns -= intake->start_ns;
    if (intake->on_pause)
        intake->on_pause(intake->context, &pause);
    if (intake->detailed && fork->pause_count < MAX_LISTED_PAUSES)
        *APPEND(fork->pauses, fork->pause_count) = pause;
    else if (intake->detailed)
        fork->pauses_dropped = GREATER(fork->pauses_dropped, 0) + 1;
    if (pause.measured_at_ns == UNKNOWN)
        return;
    histogram_add(&intake->pause_histogram, pause.duration_ns);
    if (intake->measured_pause_count < MAX_WINDOWED_PAUSES)
        *APPEND(intake->measured_pauses, intake->measured_pause_count) = pause;
}

static void take_vitals(struct intake *intake, char *fields)
{
    struct fork *fork = &intake->fork;
    struct vitals *vitals =
        APPEND_SHAPED(vitals_shape, fork->vitals, fork->vitals_count);
    fill(&vitals_shape, vitals, fields);
    vitals->at_ns -= intake->start_ns;
}

static void take_holder(struct fork *fork, char *fields)
{
    struct holder holder;
    fill(&holder_shape, shape_init(&holder_shape, &holder), fields);
    for (size_t i = 0; i < fork->holder_count; i++) {
        if (text_equal(fork->holders[i].name, holder.name)) {
            fork->holders[i].live_bytes = holder.live_bytes;
            free(holder.name);
            return;
        }
    }
    holder.first_bytes = holder.live_bytes;
    *APPEND(fork->holders, fork->holder_count) = holder;
}

/* A kind that ends in '+' adds to the item that the plain kind began. */
static void take_iteration_part(struct iteration *iteration, const char *kind,
                                char *fields)
{
    if (strcmp(kind, "iteration+") == 0) {
        fill(&iteration_shape, iteration, fields);
    } else if (strcmp(kind, "latency") == 0) {
        fill(&bucket_shape,
             APPEND(iteration->latency, iteration->latency_count), fields);
    } else if (strcmp(kind, "phase") == 0) {
        fill(&phase_shape,
             APPEND_SHAPED(phase_shape, iteration->phases,
                           iteration->phase_count),
             fields);
    } else if (strcmp(kind, "phase+") == 0 && iteration->phase_count > 0) {
        fill(&phase_shape, &iteration->phases[iteration->phase_count - 1],
             fields);
    }
}

void intake_record(struct intake *intake, char *line)
{
    struct fork *fork = &intake->fork;
    const char *kind = strsep(&line, "\t");
    if (strcmp(kind, "pause") == 0)
        take_pause(intake, line);
    else if (strcmp(kind, "hello") == 0 || strcmp(kind, "fact") == 0)
        take_facts(intake, line);
    else if (strcmp(kind, "setting") == 0)
        take_settings(intake, line);
    else if (strcmp(kind, "fork") == 0)
        fill(&fork_shape, fork, line);
    else if (strcmp(kind, "fail") == 0)
        take_failure(intake, line);
    else if (strcmp(kind, "verifying") == 0 || strcmp(kind, "verified") == 0)
        intake->verifying = strcmp(kind, "verifying") == 0;
    else if (strcmp(kind, "vitals") == 0)
        take_vitals(intake, line);
    else if (strcmp(kind, "vitals+") == 0 && fork->vitals_count > 0)
        fill(&vitals_shape, &fork->vitals[fork->vitals_count - 1], line);
    else if (strcmp(kind, "holder") == 0)
        take_holder(fork, line);
    else if (strcmp(kind, "witness") == 0)
        intake->witnessed = true;
    else if (strcmp(kind, "done") == 0)
        intake->done = true;
    else if (strcmp(kind, "iteration") == 0)
        fill(&iteration_shape,
             APPEND_SHAPED(iteration_shape, fork->iterations,
                           fork->iteration_count),
             line);
    else if (fork->iteration_count > 0)
        take_iteration_part(&fork->iterations[fork->iteration_count - 1], kind,
                            line);
}

/* A full timeline halves its resolution, keeping the higher of each pair. */
static void thin_timeline(struct intake *intake)
{
    struct moment *moments = intake->fork.timeline;
    for (size_t i = 0; i < MAX_MOMENTS / 2; i++)
        moments[i] = (struct moment){
            moments[2 * i + 1].at_ns,
            GREATER(moments[2 * i].rss_bytes, moments[2 * i + 1].rss_bytes)};
    intake->fork.moment_count = MAX_MOMENTS / 2;
    intake->readings_per_moment *= 2;
}

void intake_memory(struct intake *intake, int64_t now_ns, int64_t rss_bytes)
{
    struct fork *fork = &intake->fork;
    intake->highest_rss_bytes = GREATER(intake->highest_rss_bytes, rss_bytes);
    if (!intake->detailed)
        return;
    if (intake->readings++ % intake->readings_per_moment == 0) {
        if (fork->moment_count == MAX_MOMENTS)
            thin_timeline(intake);
        (void)APPEND(fork->timeline, fork->moment_count);
    }
    struct moment *last = &fork->timeline[fork->moment_count - 1];
    *last = (struct moment){now_ns - intake->start_ns,
                            GREATER(last->rss_bytes, rss_bytes)};
    fork->timeline_dropped = intake->readings - (int64_t)fork->moment_count;
}

static void summarise_pauses(struct intake *intake)
{
    struct fork *fork = &intake->fork;
    const struct histogram *histogram = &intake->pause_histogram;
    for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
        if (histogram->counts[i] > 0)
            *APPEND(fork->pause_histogram, fork->pause_bucket_count) =
                (struct bucket){histogram_value_ns(histogram, i),
                                histogram->counts[i]};
    fork->pause_max_ns = histogram->max_ns;

    size_t count = intake->measured_pause_count;
    if (count == MAX_WINDOWED_PAUSES)
        return; /* Some were not kept, so the worst window is unknown. */
    int64_t span_ns = 0;
    for (size_t i = 0; i < fork->iteration_count; i++)
        span_ns += fork->iterations[i].warmup ? 0 : fork->iterations[i].wall_ns;
    fork->paused_in_1ms_ns =
        pauses_worst_window_ns(intake->measured_pauses, count, MS_NS, span_ns);
    fork->paused_in_10ms_ns = pauses_worst_window_ns(
        intake->measured_pauses, count, 10 * MS_NS, span_ns);
    fork->paused_in_100ms_ns = pauses_worst_window_ns(
        intake->measured_pauses, count, 100 * MS_NS, span_ns);
}

struct fork intake_take_fork(struct intake *intake)
{
    const struct iteration *measured = fork_first_measured(&intake->fork);
    if (measured && measured->gc_ns != UNKNOWN)
        summarise_pauses(intake);
    struct fork fork = intake->fork;
    shape_init(&fork_shape, &intake->fork);
    return fork;
}
