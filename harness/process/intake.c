#include "harness/process/intake.h"

#include "harness/base/clock.h"
#include "harness/base/text.h"
#include "harness/model/pauses.h"

enum { MAX_MOMENTS = 512, MAX_LISTED_PAUSES = 10000 };

struct intake *intake_new(void)
{
    struct intake *intake = memory_new(1, sizeof *intake);
    shape_init(&fork_shape, &intake->fork);
    shape_init(&allocator_shape, &intake->allocator);
    intake->start_ns = clock_now_ns();
    intake->readings_per_moment = 1;
    intake->most_iterations = INTAKE_MAX_ITERATIONS;
    intake->highest_rss_bytes = UNKNOWN;
    return intake;
}

void intake_free(struct intake *intake)
{
    shape_release(&fork_shape, &intake->fork);
    shape_release(&allocator_shape, &intake->allocator);
    shape_release(&declaration_shape, &intake->declaration);
    words_free(&intake->doubts);
    words_free(&intake->score_units);
    free(intake->backend);
    free(intake->family);
    free(intake->entries);
    free(intake->mailbox);
    if (intake->breakdown)
        shape_release(&breakdown_shape, intake->breakdown);
    free(intake->breakdown);
    free(intake->libc);
    free(intake->shared);
    free(intake->turns);
    free(intake->passes);
    free(intake->linked_malloc);
    free(intake->needs_library);
    free(intake->other_user);
    free(intake->linked_collector);
    free(intake->events);
    free(intake->slow_calls);
    free(intake->measured_pauses);
    free(intake);
}

void intake_doubt(struct intake *intake, const char *code, const char *format,
                  ...)
{
    if (words_value(&intake->doubts, code))
        return;
    va_list args;
    va_start(args, format);
    char *message = text_vformat(format, args);
    va_end(args);
    words_add(&intake->doubts, "%s=%s", code, message);
    free(message);
}

void intake_withdraw_doubt(struct intake *intake, const char *code)
{
    struct words kept = {0};
    for (size_t i = 0; i < intake->doubts.count; i++)
        if (!words_value(&(struct words){&intake->doubts.items[i], 1}, code))
            words_add(&kept, "%s", intake->doubts.items[i]);
    words_free(&intake->doubts);
    intake->doubts = kept;
}

void intake_fail(struct intake *intake, enum status status, const char *format,
                 ...)
{
    if (intake->fork.status != STATUS_OK)
        return;
    va_list args;
    va_start(args, format);
    intake->fork.status = status;
    char *message = text_vformat(format, args);
    free(intake->fork.message);
    intake->fork.message = message;
    va_end(args);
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

void intake_pause(struct intake *intake, const struct pause *pause)
{
    struct fork *fork = &intake->fork;
    if (intake->on_pause)
        intake->on_pause(intake->context, pause);
    if (intake->detailed && fork->pause_count < MAX_LISTED_PAUSES)
        *APPEND(fork->pauses, fork->pause_count) = *pause;
    else if (intake->detailed)
        fork->pauses_dropped = GREATER(fork->pauses_dropped, 0) + 1;
    if (pause->measured_at_ns == UNKNOWN)
        return;
    histogram_add(&intake->pause_histogram, pause->duration_ns);
    intake_stall(intake, pause);
}

void intake_stall(struct intake *intake, const struct pause *stall)
{
    if (stall->measured_at_ns != UNKNOWN &&
        intake->measured_pause_count < INTAKE_MAX_WINDOWED_PAUSES)
        *APPEND(intake->measured_pauses, intake->measured_pause_count) = *stall;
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
    if (count == INTAKE_MAX_WINDOWED_PAUSES || intake->pauses_are_unplaced)
        return; /* The worst window is unknown. */
    count = pauses_merge(intake->measured_pauses, count);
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

void intake_check(struct intake *intake)
{
    struct fork *fork = &intake->fork;
    const struct iteration *measured = fork_first_measured(&intake->fork);
    /* A total with no pauses to go with it says nothing of their lengths. */
    if (measured && measured->gc_ns != UNKNOWN &&
        (measured->gc_ns == 0 || intake->measured_pause_count > 0))
        summarise_pauses(intake);
    struct error err;
    if (shape_check(&fork_shape, fork, &err))
        return;
    intake_fail(intake, STATUS_INVALID, "its records are incomplete: fork%s",
                err.text);
    struct fork bare;
    shape_init(&fork_shape, &bare);
    bare.round = fork->round;
    bare.status = fork->status;
    bare.message = text_copy(fork->message);
    bare.peak_rss_bytes = fork->peak_rss_bytes;
    shape_release(&fork_shape, fork);
    *fork = bare;
}

struct fork intake_take_fork(struct intake *intake)
{
    struct fork fork = intake->fork;
    shape_init(&fork_shape, &intake->fork);
    return fork;
}

int64_t intake_time_in_turns_ns(const struct intake *intake)
{
    int64_t total_ns = 0;
    const struct span *turn = intake->turns, *end = turn + intake->turn_count;
    for (const struct span *pass = intake->passes;
         pass < intake->passes + intake->pass_count; pass++) {
        while (turn < end && turn->end_ns < pass->start_ns)
            turn++;
        for (const struct span *at = turn;
             at < end && at->start_ns < pass->end_ns; at++)
            total_ns += LESSER(at->end_ns, pass->end_ns) -
                        GREATER(at->start_ns, pass->start_ns);
    }
    return total_ns > 0 ? total_ns / (int64_t)intake->pass_count : UNKNOWN;
}
