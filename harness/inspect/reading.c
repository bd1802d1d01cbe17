#include "harness/inspect/reading.h"

#include <math.h>

#include "harness/base/sysfile.h"
#include "harness/inspect/pointers.h"
#include "harness/inspect/tally.h"

/* The loader and the C library make a few blocks behind the tracker's back. */
enum { MOST_UNSEEN_FREES = 256 };

struct sum {
    struct memory_parts parts;
    int64_t tracker_bytes;
};

/* Over the processes of one reading. */
struct sums {
    struct sum exclusive, shares;
    struct sum most_shared; /* All the shared pages of any one of them. */
};

static void note_blindness(struct reading *reading, enum blindness blindness,
                           pid_t pid)
{
    if (blindness > reading->blindness) {
        reading->blindness = blindness;
        reading->blind_to = pid;
    }
}

/* Only the samples know the sizes that were requested. */
static double rounding_share(const struct subject *subject)
{
    double rounding_bytes = 0, all_bytes = 0;
    for (size_t i = 0; i < subject->sample_count; i++) {
        const struct subject_sample *sample = &subject->samples[i];
        double blocks =
            sample->taken.kind == SAMPLE_BLOCK ? sample->taken.blocks : 0;
        rounding_bytes += blocks * sample->resident_rounding_bytes;
        all_bytes +=
            blocks * (sample->resident_bytes + sample->resident_rounding_bytes);
    }
    return all_bytes > 0 ? rounding_bytes / all_bytes : 0;
}

static double whole_bytes(const struct tally *tally, enum tally_kind kind)
{
    return tally->exclusive_bytes[kind] + tally->shared_bytes[kind];
}

/* `bytes` is one of the tally's three counts, and `rounding` a share of its
 * blocks. */
static struct sum sum_of(const double bytes[TALLY_KINDS],
                         const struct tally *tally,
                         const struct subject *subject, double rounding)
{
    double rounding_bytes = rounding * bytes[TALLY_BLOCKS];
    double reachable_bytes =
        bytes[TALLY_COLLECTOR] *
        fmin((double)subject->head.reachable_bytes /
                 fmax(whole_bytes(tally, TALLY_COLLECTOR), 1),
             1);
    struct sum sum = {.tracker_bytes = llround(bytes[TALLY_TRACKER])};
    sum.parts = (struct memory_parts){
        .live_bytes =
            llround(bytes[TALLY_BLOCKS] - rounding_bytes + reachable_bytes),
        .rounding_bytes = llround(rounding_bytes),
        .holes_bytes = llround(bytes[TALLY_HOLES]),
        .idle_bytes = llround(bytes[TALLY_IDLE] + bytes[TALLY_COLLECTOR] -
                              reachable_bytes),
        .collector_bytes = llround(bytes[TALLY_COLLECTOR] - reachable_bytes),
        .data_bytes = llround(bytes[TALLY_DATA]),
        .stacks_bytes = llround(bytes[TALLY_STACKS]),
        .own_maps_bytes = llround(bytes[TALLY_OWN_MAPS]),
        .tables_bytes = llround(bytes[TALLY_TABLES]),
        .unseen_bytes = llround(bytes[TALLY_UNSEEN])};
    return sum;
}

static void add_sum(struct sum *total, struct sum sum)
{
    struct memory_parts *parts = &total->parts;
    total->tracker_bytes += sum.tracker_bytes;
    parts->live_bytes += sum.parts.live_bytes;
    parts->rounding_bytes += sum.parts.rounding_bytes;
    parts->holes_bytes += sum.parts.holes_bytes;
    parts->idle_bytes += sum.parts.idle_bytes;
    parts->collector_bytes += sum.parts.collector_bytes;
    parts->data_bytes += sum.parts.data_bytes;
    parts->stacks_bytes += sum.parts.stacks_bytes;
    parts->own_maps_bytes += sum.parts.own_maps_bytes;
    parts->tables_bytes += sum.parts.tables_bytes;
    parts->unseen_bytes += sum.parts.unseen_bytes;
}

static void add_up(struct memory_parts *parts)
{
    parts->other_bytes = parts->files_bytes + parts->data_bytes +
                         parts->stacks_bytes + parts->own_maps_bytes +
                         parts->tables_bytes + parts->unseen_bytes;
    parts->rss_bytes = parts->live_bytes + parts->rounding_bytes +
                       parts->holes_bytes + parts->idle_bytes +
                       parts->other_bytes;
}

static struct sum greater_of(struct sum left, struct sum right)
{
    add_up(&left.parts);
    add_up(&right.parts);
    return left.parts.rss_bytes >= right.parts.rss_bytes ? left : right;
}

static void add_parts(struct sums *sums, const struct tally *tally,
                      const struct subject *subject)
{
    double rounding = rounding_share(subject);
    add_sum(&sums->exclusive,
            sum_of(tally->exclusive_bytes, tally, subject, rounding));
    add_sum(&sums->shares,
            sum_of(tally->share_bytes, tally, subject, rounding));
    sums->most_shared =
        greater_of(sums->most_shared,
                   sum_of(tally->shared_bytes, tally, subject, rounding));

    struct memory_parts *parts = &sums->exclusive.parts;
    /* Files are shared with other programs too, so the most that any one
     * process maps stands for them all. */
    parts->files_bytes = GREATER(parts->files_bytes, tally->files_bytes);
    parts->lazy_free_bytes += tally->lazy_free_bytes;
    parts->huge_bytes += tally->huge_bytes;
    parts->swap_bytes += tally->swap_bytes;
    int64_t address_bytes =
        sysfile_field(proc_living_path(subject->pid, "status").text, "VmPeak:");
    parts->peak_address_bytes =
        GREATER(parts->peak_address_bytes, address_bytes);
}

/* False if it has ended meanwhile, and so only some of it was read. */
static bool add_subject(struct reading *reading, struct sums *sums,
                        struct subject *subject)
{
    struct tally tally = tally_of(subject);
    const struct tracking_head *head = &subject->head;
    if (!subject_read(subject, subject->tables, &(char){0}, 1))
        return false;
    if (tally.has_overfull_page || head->unseen_frees > MOST_UNSEEN_FREES ||
        head->has_lost_count)
        note_blindness(reading, BLIND_MISCOUNT, subject->pid);
    if (whole_bytes(&tally, TALLY_COLLECTOR) > (double)(4 * MIB) &&
        !head->counts)
        note_blindness(reading, BLIND_TO_COLLECTOR, subject->pid);
    if (!tally.has_residence)
        note_blindness(reading, BLIND_TO_RESIDENCE, subject->pid);
    add_parts(sums, &tally, subject);
    reading->held_bytes = GREATER(reading->held_bytes, 0) + tally.held_bytes +
                          (int64_t)head->reachable_bytes;
    reading->mapped_bytes += tally.mapped_bytes;
    reading->counts += head->counts;
    return true;
}

/* A child that is too new to be read makes the shares too small, and one that
 * leaves makes them stale. What one process shares is right whoever shares it.
 */
static void conclude(struct reading *reading, struct sums sums,
                     bool are_shares_stale)
{
    add_sum(&sums.exclusive, are_shares_stale
                                 ? sums.most_shared
                                 : greater_of(sums.shares, sums.most_shared));
    reading->parts = sums.exclusive.parts;
    reading->tracker_bytes = sums.exclusive.tracker_bytes;
    add_up(&reading->parts);
    if (reading->blindness >= BLIND_TO_COLLECTOR)
        reading->held_bytes = UNKNOWN;
    reading->has_parts = reading->held_bytes != UNKNOWN &&
                         reading->blindness < BLIND_TO_RESIDENCE;
    if (!reading->has_parts)
        reading->mapped_bytes = UNKNOWN;
}

struct reading reading_take(struct family family, struct stacks *stacks,
                            bool looks_for_lost)
{
    struct reading reading = {.held_bytes = UNKNOWN};
    struct sums sums = {0};
    struct subject *subject = memory_new(1, sizeof *subject);
    int64_t *before_bytes = memory_new(family.count, sizeof *before_bytes);
    for (pid_t *pid = family.pids; pid < END_OF(family.pids, family.count);
         pid++) {
        before_bytes[pid - family.pids] = family_read_status(*pid).rss_bytes;
        enum sight sight = subject_open(subject, *pid);
        if (sight == SIGHT_CLEAR && add_subject(&reading, &sums, subject) &&
            stacks) {
            if (looks_for_lost)
                pointers_find_lost(subject);
            stacks_add_process(stacks, subject);
        } else if (sight == SIGHT_NO_TRACKER || sight == SIGHT_WITHHELD) {
            note_blindness(&reading,
                           sight == SIGHT_WITHHELD ? BLIND_TO_PROCESS
                                                   : BLIND_NO_TRACKER,
                           *pid);
            sums.exclusive.parts.unseen_bytes += family_read_share(*pid).bytes;
        }
        subject_close(subject);
    }
    conclude(&reading, sums, family_has_shrunk(family, before_bytes));
    free(before_bytes);
    free(subject);
    if (stacks)
        stacks->snapshots[stacks->snapshot_count - 1].rss_bytes =
            reading.parts.rss_bytes;
    return reading;
}

char *reading_explain(const struct reading *reading)
{
    static const char *const explanations[] = {
        [BLIND_NO_TRACKER] = "%s could not be watched, since it is static, "
                             "setuid, or was started without gcbench's "
                             "LD_PRELOAD or with no right to read those "
                             "libraries; watch the rest without it",
        [BLIND_TO_PROCESS] = "the kernel does not let gcbench read the memory "
                             "of %s, as for another user's process or one that "
                             "is not dumpable; run gcbench as root, and in a "
                             "container with CAP_SYS_PTRACE",
        [BLIND_TO_RESIDENCE] =
            "the kernel does not say which pages of %s are resident, so its "
            "RSS cannot be split into parts; "
            "that needs /proc/PID/pagemap",
        [BLIND_TO_COLLECTOR] = "the collector in %s has not said what is "
                               "reachable; it may be turned off",
        [BLIND_MISCOUNT] = "the count of live blocks in %s does not add up, so "
                           "it allocates or frees by calls that gcbench "
                           "does not see; build it to use malloc and free"};
    char name[32];
    bool is_named = sysfile_read(proc_path(reading->blind_to, "comm").text,
                                 name, sizeof name);
    return text_format(explanations[reading->blindness],
                       is_named ? text_blank_controls(name) : "a process");
}
