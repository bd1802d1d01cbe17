#include "harness/program/tree.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/fingerprint.h"
#include "harness/base/sysfile.h"

/* A thorough reading holds the program up, so after one the watch rests this
 * many times as long: a little if the peak depends on it, and a lot if only
 * LazyFree does. */
enum { SHARING_REST = 20, LAZY_FREE_REST = 100 };

enum { CROWD = 5 };

/* By when the loader has mapped what was preloaded. It takes longest on a
 * board that is short of memory. */
#define USUALLY_LOADED_CPU_NS (20 * MS_NS)
#define SURELY_LOADED_CPU_NS (2000 * MS_NS)

struct member {
    pid_t pid;
    ino_t program;
    enum { UNCHECKED, SERVED, UNSERVED } standing;
    int64_t start_cpu_ns;  /* When it took up this program. */
    size_t unserved_index; /* In the watch's list, while it is a UNSERVED. */
    int64_t served_cpu_ns; /* That it has added to the watch's. */

    struct process_status status;
    int64_t anonymous_before_bytes; /* At the reading before; UNKNOWN if it is
                                       new. */

    /* Its share at the last thorough reading, and what it has gained since. */
    int64_t own_bytes;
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

static void add_unserved(struct tree_watch *watch, struct member *member)
{
    struct unserved_process process = {0};
    if (!sysfile_read(proc_path(member->pid, "comm").text, process.name,
                      sizeof process.name))
        return;
    member->standing = UNSERVED;
    member->unserved_index = watch->unserved_count;
    *APPEND(watch->unserved, watch->unserved_count) = process;
}

static void look_for_witness(struct tree_watch *watch, struct member *member,
                             int64_t cpu_ns)
{
    enum mapped mapped = read_mapped(member->pid);
    if (read_program(member->pid) != member->program)
        return; /* It has just gone on to another. */

    if (mapped == WITNESS) {
        if (member->standing == UNSERVED)
            watch->unserved[member->unserved_index].cpu_ns = 0;
        member->standing = SERVED;
    } else if (member->standing == UNCHECKED) {
        if (mapped == OTHER_FILES)
            add_unserved(watch, member);
        else
            member->start_cpu_ns = cpu_ns;
    }
}

/* One that has not run since the last look has mapped nothing new. */
static bool may_have_loaded(const struct unserved_process *process,
                            int64_t spent_ns)
{
    return spent_ns > process->cpu_ns && process->cpu_ns < SURELY_LOADED_CPU_NS;
}

static void check_member(struct tree_watch *watch, struct member *member)
{
    ino_t program = read_program(member->pid);
    int64_t cpu_ns = family_process_cpu_ns(member->pid);
    if (program != member->program) {
        *member = (struct member){.pid = member->pid,
                                  .program = program,
                                  .standing = UNCHECKED,
                                  .start_cpu_ns = cpu_ns,
                                  .anonymous_before_bytes = UNKNOWN};
        return;
    }
    if (cpu_ns < member->start_cpu_ns)
        return; /* It has just ended. */

    int64_t spent_ns = cpu_ns - member->start_cpu_ns;
    bool is_due =
        member->standing == UNCHECKED && spent_ns >= USUALLY_LOADED_CPU_NS;
    bool is_due_again =
        member->standing == UNSERVED &&
        may_have_loaded(&watch->unserved[member->unserved_index], spent_ns);
    if (is_due || is_due_again)
        look_for_witness(watch, member, cpu_ns);
    if (member->standing == UNSERVED)
        watch->unserved[member->unserved_index].cpu_ns = spent_ns;
    if (member->standing == SERVED) {
        watch->served_cpu_ns += spent_ns - member->served_cpu_ns;
        member->served_cpu_ns = spent_ns;
    }
}

static int compare_members(const void *left, const void *right)
{
    return ORDER(((const struct member *)left)->pid,
                 ((const struct member *)right)->pid);
}

static struct member *find_member(const struct tree_watch *watch, pid_t pid)
{
    return watch->member_count == 0
               ? NULL
               : bsearch(&(struct member){pid}, watch->members,
                         watch->member_count, sizeof *watch->members,
                         compare_members);
}

/* A child of vfork, which would count its parent's memory again, is gone before
 * it has settled. */
static void update_members(struct tree_watch *watch, pid_t keeper)
{
    struct family all = family_below(keeper);
    struct member *members = memory_new(all.count, sizeof *members);
    free(watch->settled.pids);
    watch->settled = (struct family){0};
    for (size_t i = 0; i < all.count; i++) {
        const struct member *known = find_member(watch, all.pids[i]);
        members[i] = known ? *known : (struct member){all.pids[i]};
        members[i].anonymous_before_bytes =
            known ? known->status.anonymous_bytes : UNKNOWN;
        if (known)
            *APPEND(watch->settled.pids, watch->settled.count) = all.pids[i];
        check_member(watch, &members[i]);
        members[i].status = family_read_status(all.pids[i]);
    }
    qsort(members, all.count, sizeof *members, compare_members);
    free(watch->members);
    watch->members = members;
    watch->member_count = all.count;
    free(all.pids);
}

/* Anonymous pages that a process gains are its own, but for those that it
 * inherits. What an orphan inherited, only a thorough reading can tell. */
static void estimate_own_bytes(const struct tree_watch *watch,
                               struct member *member)
{
    const struct member *parent = find_member(watch, member->status.parent);
    int64_t before_bytes = member->anonymous_before_bytes;
    if (before_bytes == UNKNOWN && !parent)
        before_bytes = member->status.anonymous_bytes;
    else if (before_bytes == UNKNOWN)
        before_bytes = parent->program != member->program
                           ? 0
                           : GREATER(parent->status.anonymous_bytes,
                                     parent->anonymous_before_bytes);
    member->own_bytes =
        LESSER(GREATER(member->own_bytes + member->status.anonymous_bytes -
                           before_bytes,
                       0),
               member->status.rss_bytes);
}

static void read_thoroughly(struct tree_watch *watch, int rest)
{
    int64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    struct family_memory *shares =
        memory_new(watch->settled.count, sizeof *shares);
    for (size_t i = 0; i < watch->settled.count; i++)
        shares[i] = family_read_share(watch->settled.pids[i]);

    /* One that left meanwhile has passed its share on to those read after it.
     */
    int64_t before_bytes = 0, lost_bytes = 0;
    for (size_t i = 0; i < watch->settled.count; i++) {
        struct member *member = find_member(watch, watch->settled.pids[i]);
        struct process_status now = family_read_status(member->pid);
        before_bytes += member->status.rss_bytes;
        lost_bytes += GREATER(member->status.rss_bytes - now.rss_bytes, 0);
        member->own_bytes = GREATER(member->own_bytes + now.anonymous_bytes -
                                        member->status.anonymous_bytes,
                                    0);
        member->status = now;
    }
    if (before_bytes > 0 && lost_bytes <= before_bytes / 50) {
        watch->file_bytes = watch->lazy_free_bytes = 0;
        watch->has_lazy_free = true;
        for (size_t i = 0; i < watch->settled.count; i++) {
            struct member *member = find_member(watch, watch->settled.pids[i]);
            member->own_bytes = shares[i].bytes - shares[i].file_bytes +
                                GREATER(member->status.anonymous_bytes -
                                            shares[i].anonymous_bytes,
                                        0);
            watch->file_bytes =
                GREATER(watch->file_bytes, shares[i].file_bytes);
            watch->lazy_free_bytes += shares[i].lazy_free_bytes;
        }
    }
    free(shares);
    watch->next_thorough_ns =
        clock_now_ns() +
        rest * (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
}

static int64_t read_bytes(struct tree_watch *watch, pid_t keeper)
{
    update_members(watch, keeper);
    int64_t sum_bytes = 0, largest_bytes = 0;
    for (struct member *member = watch->members;
         member < END_OF(watch->members, watch->member_count); member++) {
        estimate_own_bytes(watch, member);
        int64_t once_bytes = watch->may_map_twice
                                 ? family_rss_once_bytes(member->pid)
                                 : member->status.rss_bytes;
        if (once_bytes > 0 &&
            once_bytes < member->status.rss_bytes - (int64_t)MIB) {
            watch->maps_twice = true;
            member->status.rss_bytes = once_bytes;
        }
        sum_bytes += member->status.rss_bytes;
        largest_bytes = GREATER(largest_bytes, member->status.rss_bytes);
    }
    bool sharing_matters = sum_bytes - largest_bytes > sum_bytes / 50;
    if (watch->settled.count > 0 && clock_now_ns() >= watch->next_thorough_ns)
        read_thoroughly(watch, sharing_matters ? SHARING_REST : LAZY_FREE_REST);
    int64_t bytes = watch->file_bytes;
    for (size_t i = 0; i < watch->member_count; i++)
        bytes += watch->members[i].own_bytes;
    return sharing_matters ? GREATER(bytes, largest_bytes) : largest_bytes;
}

static struct mailbox *map_mailbox(const char *path)
{
    int fd = open(path, O_RDWR | O_CLOEXEC);
    void *mapped = mmap(NULL, sizeof(struct mailbox), PROT_READ | PROT_WRITE,
                        MAP_SHARED, fd, 0);
    if (fd >= 0)
        close(fd);
    return mapped == MAP_FAILED ? NULL : mapped;
}

/* A crowd of processes leaves the driver little time on a CPU. An exit that
 * waits costs the program time, so while memory is not rising, few do. */
static void let_exits_go(struct tree_watch *watch, bool is_rising)
{
    enum { FUTEX_WAKE_REQUEST = 1 };
    struct mailbox *mailbox = watch->mailbox;
    if (atomic_exchange(&mailbox->has_held_exit, false))
        watch->next_hold_ns = clock_now_ns() + SECOND_NS / 2;
    mailbox->holds_exits = watch->member_count >= CROWD &&
                           (is_rising || clock_now_ns() >= watch->next_hold_ns);
    mailbox->readings_done = mailbox->readings_begun;
    syscall(SYS_futex, &mailbox->readings_done, FUTEX_WAKE_REQUEST, INT_MAX);
}

int64_t tree_read(struct tree_watch *watch, pid_t keeper,
                  const char *mailbox_path)
{
    if (watch->mailbox)
        watch->mailbox->readings_begun++;
    int64_t bytes = read_bytes(watch, keeper);
    if (!watch->mailbox && mailbox_path && watch->member_count >= CROWD)
        watch->mailbox = map_mailbox(mailbox_path);
    if (watch->mailbox)
        let_exits_go(watch,
                     bytes > watch->highest_bytes + watch->highest_bytes / 100);
    watch->highest_bytes = GREATER(watch->highest_bytes, bytes);
    return bytes;
}

void tree_stop(struct tree_watch *watch)
{
    watch->member_count = 0;
    if (watch->mailbox) {
        watch->mailbox->readings_begun++;
        let_exits_go(watch, false);
    }
}

struct unserved_process tree_sum_unserved(const struct tree_watch *watch)
{
    struct unserved_process busiest = {0};
    int64_t total_cpu_ns = 0;
    for (size_t i = 0; i < watch->unserved_count; i++) {
        total_cpu_ns += watch->unserved[i].cpu_ns;
        if (watch->unserved[i].cpu_ns > busiest.cpu_ns)
            busiest = watch->unserved[i];
    }
    busiest.cpu_ns = total_cpu_ns;
    return busiest;
}

void tree_release(struct tree_watch *watch)
{
    free(watch->members);
    if (watch->mailbox)
        munmap(watch->mailbox, sizeof *watch->mailbox);
    free(watch->unserved);
    free(watch->settled.pids);
}
