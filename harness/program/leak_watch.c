#include "harness/program/leak_watch.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/family.h"
#include "harness/inspect/sites.h"
#include "harness/process/suspend.h"

/* Readings are dense at first, so that a program that ends early has enough. So
 * are snapshots, of which the latest 16 reach back past a third of the run. */
enum { EVEN_READINGS = 200, EARLY_READINGS = 24, SNAPSHOT_GAP_DIVISOR = 10 };
#define LEAST_SNAPSHOT_GAP_NS (50 * MS_NS)

void leak_watch_init(struct leak_watch *watch, int64_t duration_ns)
{
    *watch =
        (struct leak_watch){memfd_create("tracking", MFD_CLOEXEC), duration_ns};
    if (watch->fd >= 0 &&
        ftruncate(watch->fd, tracking_slot_offset(TRACKING_SLOTS)) != 0) {
        close(watch->fd);
        watch->fd = -1;
    }
}

static void read_samples(struct leak_watch *watch, pid_t pid, off_t slot)
{
    uint32_t used = 0;
    if (pread(watch->fd, &used, sizeof used,
              slot + (off_t)offsetof(struct tracking_slot, used)) !=
        sizeof used)
        return;
    size_t count = LESSER(used, TRACKING_SAMPLES);
    struct tracking_sample *samples = memory_new(count, sizeof *samples);
    if (pread(watch->fd, samples, count * sizeof *samples,
              slot + (off_t)offsetof(struct tracking_slot, samples)) > 0)
        stacks_add_process(&watch->stacks, pid, samples, count);
    free(samples);
}

/* Over the living processes that have a tracker; UNKNOWN if there is none. */
static int64_t read_live_bytes(struct leak_watch *watch, pid_t keeper,
                               bool with_samples)
{
    pid_t owners[TRACKING_SLOTS];
    if (pread(watch->fd, owners, sizeof owners, 0) != sizeof owners)
        return UNKNOWN;
    struct family family = family_below(keeper);
    int64_t total_bytes = UNKNOWN;
    for (size_t i = 0; i < TRACKING_SLOTS; i++) {
        intptr_t bytes;
        if (!owners[i] || !family_has(family, owners[i]) ||
            pread(watch->fd, &bytes, sizeof bytes, tracking_slot_offset(i)) !=
                sizeof bytes)
            continue;
        /* A zombie holds nothing. A child may have freed more than it made. */
        if (family_read_rss((struct family){&owners[i], 1}).sum_bytes == 0)
            continue;
        total_bytes = GREATER(total_bytes, 0) + GREATER(bytes, 0);
        if (with_samples)
            read_samples(watch, owners[i], tracking_slot_offset(i));
    }
    free(family.pids);
    return total_bytes;
}

void leak_watch_tick(struct leak_watch *watch, struct intake *intake,
                     int64_t rss_bytes)
{
    if (intake->part != INTAKE_MEASURING || watch->is_over)
        return;
    if (!watch->start_ns)
        watch->start_ns = suspend_clock_ns();
    int64_t elapsed_ns = suspend_clock_ns() - watch->start_ns;
    watch->is_over = elapsed_ns >= watch->duration_ns;
    if (elapsed_ns < watch->next_reading_ns && !watch->is_over)
        return;
    watch->next_reading_ns =
        elapsed_ns +
        LESSER(watch->duration_ns / EVEN_READINGS, elapsed_ns / EARLY_READINGS);

    bool with_samples = watch->is_over || elapsed_ns >= watch->next_snapshot_ns;
    if (with_samples) {
        stacks_begin_snapshot(&watch->stacks, elapsed_ns);
        watch->next_snapshot_ns =
            elapsed_ns +
            GREATER(elapsed_ns / SNAPSHOT_GAP_DIVISOR, LEAST_SNAPSHOT_GAP_NS);
    }
    int64_t live_bytes = read_live_bytes(watch, intake->tree, with_samples);
    if (live_bytes != UNKNOWN && rss_bytes > 0) {
        struct vitals *vitals = APPEND_SHAPED(vitals_shape, intake->fork.vitals,
                                              intake->fork.vitals_count);
        vitals->at_ns = elapsed_ns;
        vitals->rss_bytes = rss_bytes;
        vitals->live_bytes = live_bytes;
    }
    if (watch->is_over) {
        intake->part = INTAKE_MEASURED;
        kill(intake->pid, SIGUSR1);
    }
}

void leak_watch_finish(struct leak_watch *watch, struct intake *intake)
{
    struct fork *fork = &intake->fork;
    for (size_t i = 0; i < fork->vitals_count; i++)
        fork->peak_live_bytes =
            GREATER(fork->peak_live_bytes, fork->vitals[i].live_bytes);
    if (watch->fd < 0)
        intake_fail(intake, STATUS_CRASHED,
                    "cannot make the file that the tracker shares; raise "
                    "ulimit -f or -n");
    else
        close(watch->fd);
    if (!watch->is_over && intake->done && fork->vitals_count > 0)
        intake_doubt(
            intake, "ended-early",
            "the program ended by itself after %s, so the diagnosis is of that "
            "time alone",
            units_time((double)fork->vitals[fork->vitals_count - 1].at_ns)
                .text);
    sites_find(fork, &watch->stacks);
    stacks_release(&watch->stacks);
}
