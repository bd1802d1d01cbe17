#include "harness/process/collector_events.h"

enum { MOST_EVENTS = 1 << 22 };

void collector_events_add(struct intake *intake, struct collector_event event)
{
    if (intake->event_count < MOST_EVENTS)
        *APPEND(intake->events, intake->event_count) = event;
    else
        intake->has_lost_pauses = true;
}

static int by_start(const void *left, const void *right)
{
    return ORDER(((const struct collector_event *)left)->start_ns,
                 ((const struct collector_event *)right)->start_ns);
}

struct walk {
    const struct collector_event *next, *end;
    int64_t collections;
    int64_t measured_ns; /* Before the pass under way. */
};

/* Takes the events that start before `until_ns`. With no `iteration`, they are
 * in no measured one. Time that several processes spent paused counts once. */
static void take_until(struct walk *walk, struct intake *intake,
                       struct iteration *iteration, struct span span)
{
    struct span_total paused = {0}, stalled = {0};
    int64_t collections_before = walk->collections;
    for (; walk->next < walk->end && walk->next->start_ns < span.end_ns;
         walk->next++) {
        const struct collector_event *event = walk->next;
        walk->collections += event->collections;
        if (event->duration_ns == UNKNOWN)
            continue;
        struct pause pause = {
            GREATER(event->start_ns - intake->start_ns, 0), event->duration_ns,
            walk->collections, event->heap_bytes,
            iteration ? walk->measured_ns + event->start_ns - span.start_ns
                      : UNKNOWN};
        span_total_add(
            event->is_stall ? &stalled : &paused, event->start_ns,
            LESSER(event->start_ns + event->duration_ns, span.end_ns));
        (event->is_stall ? intake_stall : intake_pause)(intake, &pause);
    }
    if (!iteration)
        return;
    iteration->collections = walk->collections - collections_before;
    iteration->gc_ns = paused.total_ns;
    iteration->stall_ns = stalled.total_ns;
    walk->measured_ns += span.end_ns - span.start_ns;
}

void collector_events_settle(struct intake *intake, bool has_stalls)
{
    if (intake->has_lost_pauses)
        intake_doubt(
            intake, "lost-pauses",
            "not all of the program's collections were heard of, so "
            "none are shown: it replaced the listener past gcbench, or "
            "collected faster than they could be read");
    if (!intake->has_collector || intake->has_lost_pauses)
        return;
    if (intake->event_count > 1)
        qsort(intake->events, intake->event_count, sizeof *intake->events,
              by_start);
    struct walk walk = {intake->events,
                        END_OF(intake->events, intake->event_count)};
    struct fork *fork = &intake->fork;
    const struct span *pass = intake->passes;
    for (struct iteration *at = fork->iterations;
         at < END_OF(fork->iterations, fork->iteration_count) &&
         pass < END_OF(intake->passes, intake->pass_count);
         at++) {
        if (at->warmup)
            continue;
        take_until(&walk, intake, NULL, (struct span){0, pass->start_ns});
        take_until(&walk, intake, at, *pass++);
        if (!has_stalls)
            at->stall_ns = UNKNOWN;
    }
    take_until(&walk, intake, NULL, (struct span){0, INT64_MAX});
}
