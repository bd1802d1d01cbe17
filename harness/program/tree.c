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

/* By when the loader has surely mapped what was preloaded. */
#define LOADED_CPU_NS (20 * MS_NS)

struct member {
    pid_t pid;
    ino_t program;
    enum { UNCHECKED, SERVED, STRANGER } standing;
    int64_t cpu_ns; /* When it took up this program, or was last charged. */
};

/* True too if that cannot be told. */
static bool maps_witness(pid_t pid)
{
    FILE *maps = fopen(proc_path(pid, "maps").text, "re");
    if (!maps)
        return true;
    char *line = NULL;
    size_t capacity = 0, lines = 0;
    bool found = false;
    for (; !found && getline(&line, &capacity, maps) > 0; lines++)
        found = strstr(line, "/witness.so") || strstr(line, "/witness-musl.so");
    free(line);
    fclose(maps);
    return found || lines == 0;
}

static void check_member(struct tree_watch *watch, struct member *member)
{
    ino_t program = stamp_of(proc_path(member->pid, "exe").text).inode;
    int64_t cpu_ns = family_process_cpu_ns(member->pid);
    if (program != member->program) {
        *member = (struct member){member->pid, program, UNCHECKED, cpu_ns};
        return;
    }
    if (member->standing == UNCHECKED &&
        cpu_ns - member->cpu_ns >= LOADED_CPU_NS) {
        bool is_served = maps_witness(member->pid);
        /* Unless it has just gone on to another program. */
        if (stamp_of(proc_path(member->pid, "exe").text).inode == program)
            member->standing = is_served ? SERVED : STRANGER;
    }
    if (member->standing != STRANGER || cpu_ns < member->cpu_ns)
        return;
    watch->stranger_cpu_ns += cpu_ns - member->cpu_ns;
    member->cpu_ns = cpu_ns;
    char name[32];
    if (!watch->stranger &&
        sysfile_read(proc_path(member->pid, "comm").text, name, sizeof name))
        watch->stranger = text_copy(name);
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

    for (size_t i = 0; i < family.count; i++) {
        int64_t user =
            sysfile_field(proc_path(family.pids[i], "status").text, "Uid:");
        watch->changed_user |= user != UNKNOWN && user != (int64_t)getuid();
    }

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
    struct family family = update_members(watch, keeper);
    struct family_rss rss = family_read_rss(family);
    bool sharing_matters =
        rss.sum_bytes - rss.largest_bytes > rss.sum_bytes / 50;
    if (rss.sum_bytes > 0 && clock_now_ns() >= watch->next_thorough_ns)
        read_thoroughly(watch, family, rss.sum_bytes,
                        sharing_matters ? SHARING_REST : LAZY_FREE_REST);
    free(family.pids);
    if (!sharing_matters)
        return rss.largest_bytes;
    return GREATER(LESSER(watch->shared_bytes, rss.sum_bytes),
                   rss.largest_bytes);
}

void tree_release(struct tree_watch *watch)
{
    free(watch->members);
    free(watch->stranger);
}
