#include "harness/program/tree.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/fingerprint.h"
#include "harness/base/sysfile.h"

/* A thorough reading holds the program up, so after one the watch rests this
 * many times as long: a little if the peak depends on it, and a lot if only
 * LazyFree does. */
enum { SHARING_REST = 20, LAZY_FREE_REST = 100 };

/* By when the loader has mapped what was preloaded. It takes longest on a
 * board that is short of memory. */
#define USUALLY_LOADED_CPU_NS (20 * MS_NS)
#define SURELY_LOADED_CPU_NS (2000 * MS_NS)

struct member {
    pid_t pid;
    ino_t program;
    enum { UNCHECKED, SERVED, STRANGER } standing;
    int64_t start_cpu_ns;  /* When it took up this program. */
    size_t stranger_index; /* In the watch's list, while it is a STRANGER. */
};

/* A process maps no file while the kernel starts or ends its program. */
enum mapped { NO_FILE, OTHER_FILES, WITNESS };

static enum mapped read_mapped(pid_t pid)
{
    FILE *maps = fopen(proc_living_path(pid, "maps").text, "re");
    if (!maps)
        return NO_FILE;
    char *line = NULL;
    size_t capacity = 0;
    enum mapped mapped = NO_FILE;
    while (mapped != WITNESS && getline(&line, &capacity, maps) > 0) {
        if (strstr(line, "/witness.so") || strstr(line, "/witness-musl.so"))
            mapped = WITNESS;
        else if (strchr(line, '/'))
            mapped = OTHER_FILES;
    }
    free(line);
    fclose(maps);
    return mapped;
}

static ino_t read_program(pid_t pid)
{
    return stamp_of(proc_living_path(pid, "exe").text).inode;
}

static void add_stranger(struct tree_watch *watch, struct member *member)
{
    struct stranger stranger = {0};
    if (!sysfile_read(proc_path(member->pid, "comm").text, stranger.name,
                      sizeof stranger.name))
        return;
    member->standing = STRANGER;
    member->stranger_index = watch->stranger_count;
    *APPEND(watch->strangers, watch->stranger_count) = stranger;
}

static void look_for_witness(struct tree_watch *watch, struct member *member,
                             int64_t cpu_ns)
{
    enum mapped mapped = read_mapped(member->pid);
    if (read_program(member->pid) != member->program)
        return; /* It has just gone on to another. */

    if (mapped == WITNESS) {
        if (member->standing == STRANGER)
            watch->strangers[member->stranger_index].cpu_ns = 0;
        member->standing = SERVED;
    } else if (member->standing == UNCHECKED) {
        if (mapped == OTHER_FILES)
            add_stranger(watch, member);
        else
            member->start_cpu_ns = cpu_ns;
    }
}

/* One that has not run since the last look has mapped nothing new. */
static bool may_have_loaded(const struct stranger *stranger, int64_t spent_ns)
{
    return spent_ns > stranger->cpu_ns &&
           stranger->cpu_ns < SURELY_LOADED_CPU_NS;
}

static void check_member(struct tree_watch *watch, struct member *member)
{
    ino_t program = read_program(member->pid);
    int64_t cpu_ns = family_process_cpu_ns(member->pid);
    if (program != member->program) {
        *member = (struct member){.pid = member->pid,
                                  .program = program,
                                  .standing = UNCHECKED,
                                  .start_cpu_ns = cpu_ns};
        return;
    }
    if (cpu_ns < member->start_cpu_ns)
        return; /* It has just ended. */

    int64_t spent_ns = cpu_ns - member->start_cpu_ns;
    bool is_due =
        member->standing == UNCHECKED && spent_ns >= USUALLY_LOADED_CPU_NS;
    bool is_due_again =
        member->standing == STRANGER &&
        may_have_loaded(&watch->strangers[member->stranger_index], spent_ns);
    if (is_due || is_due_again)
        look_for_witness(watch, member, cpu_ns);
    if (member->standing == STRANGER)
        watch->strangers[member->stranger_index].cpu_ns = spent_ns;
}

static int compare_members(const void *left, const void *right)
{
    return ORDER(((const struct member *)left)->pid,
                 ((const struct member *)right)->pid);
}

/* Returns those that were there last time too. A child of vfork, which would
 * count its parent's memory again, is gone by then. */
static struct family update_members(struct tree_watch *watch, pid_t keeper)
{
    struct family all = family_below(keeper), settled = {0};
    struct member *members = memory_new(all.count, sizeof *members);
    for (size_t i = 0; i < all.count; i++) {
        members[i].pid = all.pids[i];
        const struct member *known =
            watch->member_count == 0
                ? NULL
                : bsearch(&members[i], watch->members, watch->member_count,
                          sizeof *members, compare_members);
        if (known) {
            members[i] = *known;
            *APPEND(settled.pids, settled.count) = all.pids[i];
        }
        check_member(watch, &members[i]);
    }
    qsort(members, all.count, sizeof *members, compare_members);
    free(watch->members);
    watch->members = members;
    watch->member_count = all.count;
    free(all.pids);
    return settled;
}

static void read_thoroughly(struct tree_watch *watch, struct family family,
                            int64_t rss_sum_bytes, int rest)
{
    int64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    struct family_memory memory = family_read_memory(family);
    watch->next_thorough_ns =
        clock_now_ns() +
        rest * (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);

    /* One that left meanwhile has passed its share on to those read after it.
     */
    if (family_read_rss(family).sum_bytes < rss_sum_bytes - rss_sum_bytes / 50)
        return;
    watch->shared_bytes = memory.bytes;
    watch->lazy_free_bytes = memory.lazy_free_bytes;
    watch->has_lazy_free = true;
}

int64_t tree_read(struct tree_watch *watch, pid_t keeper)
{
    free(watch->settled.pids);
    struct family family = watch->settled = update_members(watch, keeper);
    struct family_rss rss = family_read_rss(family);
    bool sharing_matters =
        rss.sum_bytes - rss.largest_bytes > rss.sum_bytes / 50;
    if (rss.sum_bytes > 0 && clock_now_ns() >= watch->next_thorough_ns)
        read_thoroughly(watch, family, rss.sum_bytes,
                        sharing_matters ? SHARING_REST : LAZY_FREE_REST);
    if (!sharing_matters)
        return rss.largest_bytes;
    return GREATER(LESSER(watch->shared_bytes, rss.sum_bytes),
                   rss.largest_bytes);
}

struct stranger tree_sum_strangers(const struct tree_watch *watch)
{
    struct stranger busiest = {0};
    int64_t total_cpu_ns = 0;
    for (size_t i = 0; i < watch->stranger_count; i++) {
        total_cpu_ns += watch->strangers[i].cpu_ns;
        if (watch->strangers[i].cpu_ns > busiest.cpu_ns)
            busiest = watch->strangers[i];
    }
    busiest.cpu_ns = total_cpu_ns;
    return busiest;
}

void tree_release(struct tree_watch *watch)
{
    free(watch->members);
    free(watch->strangers);
    free(watch->settled.pids);
}
