#include "harness/base/family.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/memory.h"
#include "harness/base/sysfile.h"

/* Fields of /proc/PID/stat, counted from 1. */
enum { STAT_STATE = 3, STAT_PARENT, STAT_REAPED_USER = 16, STAT_REAPED_SYSTEM };

struct proc_path proc_path(pid_t pid, const char *name)
{
    struct proc_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/%s", (int)pid, name);
    return path;
}

struct proc_path proc_living_path(pid_t pid, const char *name)
{
    if (sysfile_number(proc_path(pid, "statm").text) != 0)
        return proc_path(pid, name);
    pid_t living = pid;
    DIR *threads = opendir(proc_path(pid, "task").text);
    for (const struct dirent *entry;
         threads && living == pid && (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread > 0)
            living = thread;
    }
    if (threads)
        closedir(threads);
    return proc_path(living, name);
}

static int64_t stat_field(pid_t pid, int field)
{
    char text[1024];
    sysfile_read(proc_path(pid, "stat").text, text, sizeof text);
    /* The name before it may hold anything. */
    const char *at = strrchr(text, ')');
    for (int i = STAT_STATE; at && i <= field; i++)
        at = strchr(at + 1, ' ');
    return !at ? 0 : field == STAT_STATE ? at[1] : strtoll(at, NULL, 10);
}

char family_state(pid_t thread)
{
    return (char)stat_field(thread, STAT_STATE);
}

static void add_listed(struct family *family, const char *path)
{
    FILE *list = fopen(path, "re");
    char word[16];
    while (list && fscanf(list, "%15s", word) == 1)
        *APPEND(family->pids, family->count) = (pid_t)strtol(word, NULL, 10);
    if (list)
        fclose(list);
}

static void add_children(struct family *family, pid_t parent)
{
    DIR *threads = opendir(proc_path(parent, "task").text);
    if (!threads)
        return;
    for (const struct dirent *thread; (thread = readdir(threads));) {
        char name[40];
        snprintf(name, sizeof name, "task/%.16s/children", thread->d_name);
        if (*thread->d_name != '.')
            add_listed(family, proc_path(parent, name).text);
    }
    closedir(threads);
}

/* Many kernels for boards are built without the lists of children. */
static void add_by_parents(struct family *family, pid_t root)
{
    struct family all = {0}, parents = {0};
    DIR *proc = opendir("/proc");
    for (const struct dirent *entry; proc && (entry = readdir(proc));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0) {
            *APPEND(all.pids, all.count) = pid;
            *APPEND(parents.pids, parents.count) =
                (pid_t)stat_field(pid, STAT_PARENT);
        }
    }
    if (proc)
        closedir(proc);
    for (size_t done = 0; done <= family->count; done++) {
        pid_t parent = done == 0 ? root : family->pids[done - 1];
        for (size_t i = 0; i < all.count; i++) {
            if (parents.pids[i] == parent) {
                *APPEND(family->pids, family->count) = all.pids[i];
                parents.pids[i] = 0;
            }
        }
    }
    free(all.pids);
    free(parents.pids);
}

static bool kernel_lists_children(void)
{
    int fd = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

struct family family_below(pid_t root)
{
    struct family family = {0};
    if (!kernel_lists_children()) {
        add_by_parents(&family, root);
        return family;
    }
    add_children(&family, root);
    for (size_t i = 0; i < family.count; i++)
        add_children(&family, family.pids[i]);
    return family;
}

struct process_status family_read_status(pid_t pid)
{
    enum { RSS, ANONYMOUS, HUGE, PARENT, KEYS };
    static const char *const keys[KEYS] = {
        "VmRSS:", "RssAnon:", "HugetlbPages:", "PPid:"};
    int64_t values[KEYS];
    sysfile_fields(proc_path(pid, "status").text, keys, values, KEYS);
    if (values[RSS] == UNKNOWN)
        sysfile_fields(proc_living_path(pid, "status").text, keys, values,
                       KEYS);
    int64_t huge_bytes = GREATER(values[HUGE], 0),
            rss_bytes = GREATER(values[RSS], 0);
    return (struct process_status){
        rss_bytes + huge_bytes,
        (values[ANONYMOUS] == UNKNOWN ? rss_bytes : values[ANONYMOUS]) +
            huge_bytes,
        (pid_t)values[PARENT]};
}

static int64_t memory_files_bytes(pid_t pid)
{
    static const char start[] = "/memfd:";
    int64_t bytes = 0;
    DIR *fds = opendir(proc_living_path(pid, "fd").text);
    for (const struct dirent *fd; fds && (fd = readdir(fds));) {
        char target[sizeof start] = "";
        struct stat file;
        if (readlinkat(dirfd(fds), fd->d_name, target, sizeof target - 1) > 0 &&
            strcmp(target, start) == 0 &&
            fstatat(dirfd(fds), fd->d_name, &file, 0) == 0)
            bytes += (int64_t)file.st_blocks * 512;
    }
    if (fds)
        closedir(fds);
    return bytes;
}

/* Proportional shares would tell too, but reading them holds the process up. */
int64_t family_rss_once_bytes(pid_t pid)
{
    int64_t bytes = family_read_status(pid).rss_bytes;
    int64_t shared_bytes =
        sysfile_field(proc_living_path(pid, "status").text, "RssShmem:");
    int64_t file_bytes = shared_bytes > 0 ? memory_files_bytes(pid) : 0;
    if (file_bytes > 0 && file_bytes < shared_bytes)
        bytes -= shared_bytes - file_bytes;
    return GREATER(bytes, 0);
}

static int64_t field_or_zero(const char *text, const char *key)
{
    int64_t bytes = sysfile_field_in(text, key);
    return GREATER(bytes, 0);
}

struct family_memory family_read_share(pid_t pid)
{
    char rollup[2048];
    if (!sysfile_read(proc_living_path(pid, "smaps_rollup").text, rollup,
                      sizeof rollup)) {
        struct process_status status = family_read_status(pid);
        return (struct family_memory){.bytes = status.rss_bytes,
                                      .anonymous_bytes =
                                          status.anonymous_bytes};
    }
    int64_t huge_bytes = field_or_zero(rollup, "Private_Hugetlb:");
    struct family_memory memory = {
        .bytes = huge_bytes,
        .lazy_free_bytes = field_or_zero(rollup, "LazyFree:"),
        .anonymous_bytes = huge_bytes + field_or_zero(rollup, "Anonymous:"),
        .private_bytes = huge_bytes + field_or_zero(rollup, "Private_Dirty:")};
    /* That counts a file's pages too, until they are written back. */
    memory.private_bytes = LESSER(memory.private_bytes, memory.anonymous_bytes);
    if (sysfile_field_in(rollup, "Pss_Anon:") == UNKNOWN) {
        memory.bytes += field_or_zero(rollup, "Pss:"); /* Before Linux 5.3. */
        return memory;
    }
    int64_t file_bytes =
        sysfile_field(proc_living_path(pid, "status").text, "RssFile:");
    memory.file_bytes = GREATER(file_bytes, 0);
    memory.bytes += field_or_zero(rollup, "Pss_Anon:") +
                    field_or_zero(rollup, "Pss_Shmem:") + memory.file_bytes;
    return memory;
}

bool family_has_shrunk(struct family family, const int64_t *rss_bytes)
{
    for (size_t i = 0; i < family.count; i++)
        if (family_read_status(family.pids[i]).rss_bytes < rss_bytes[i] / 2)
            return true;
    return false;
}

/* Proportional shares add up exactly for anonymous and shared memory. Files are
 * shared with other programs too, so the most that any one process maps stands
 * for them all, as it does in the RSS of a single process. */
struct family_memory family_read_memory_below(pid_t root)
{
    struct family family = family_below(root);
    struct family_memory memory = {0};
    int64_t *rss_bytes = memory_new(family.count, sizeof *rss_bytes),
            most_shared_bytes = 0;
    for (size_t i = 0; i < family.count; i++) {
        rss_bytes[i] = family_read_status(family.pids[i]).rss_bytes;
        struct family_memory share = family_read_share(family.pids[i]);
        memory.bytes += share.bytes - share.file_bytes;
        memory.file_bytes = GREATER(memory.file_bytes, share.file_bytes);
        memory.lazy_free_bytes += share.lazy_free_bytes;
        memory.anonymous_bytes += share.anonymous_bytes;
        memory.private_bytes += share.private_bytes;
        most_shared_bytes = GREATER(most_shared_bytes, share.anonymous_bytes -
                                                           share.private_bytes);
    }
    /* This holds however many share those pages. */
    int64_t least_bytes = memory.private_bytes + most_shared_bytes;
    if (memory.bytes < least_bytes || family_has_shrunk(family, rss_bytes))
        memory.bytes = least_bytes;
    memory.bytes += memory.file_bytes;
    free(rss_bytes);
    free(family.pids);
    return memory;
}

int64_t family_process_cpu_ns(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 ||
        clock_gettime(clock, &used) != 0)
        return UNKNOWN;
    return (int64_t)used.tv_sec * SECOND_NS + used.tv_nsec;
}

int64_t family_reaped_cpu_ns(pid_t pid)
{
    int64_t ticks =
        stat_field(pid, STAT_REAPED_USER) + stat_field(pid, STAT_REAPED_SYSTEM);
    return ticks * (SECOND_NS / sysconf(_SC_CLK_TCK));
}

int64_t family_cpu_ns_below(pid_t root)
{
    struct family family = family_below(root);
    int64_t used_ns = 0;
    for (size_t i = 0; i < family.count; i++) {
        int64_t own_ns = family_process_cpu_ns(family.pids[i]);
        used_ns += GREATER(own_ns, 0) + family_reaped_cpu_ns(family.pids[i]);
    }
    free(family.pids);
    return used_ns;
}

bool family_has_runnable_below(pid_t root)
{
    struct family family = family_below(root);
    bool found = false;
    for (size_t i = 0; !found && i < family.count; i++) {
        DIR *threads = opendir(proc_path(family.pids[i], "task").text);
        for (const struct dirent *entry; threads && (entry = readdir(threads));)
            found |=
                family_state((pid_t)strtol(entry->d_name, NULL, 10)) == 'R';
        if (threads)
            closedir(threads);
    }
    free(family.pids);
    return found;
}

void family_signal_below(pid_t root, int number)
{
    struct family family = family_below(root);
    for (size_t i = 0; i < family.count; i++)
        kill(family.pids[i], number);
    free(family.pids);
}

void family_end_own(void)
{
    /* One that has become another user's cannot be killed. */
    int64_t give_up_ns = clock_now_ns() + 5 * SECOND_NS;
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0 &&
                       clock_now_ns() < give_up_ns;) {
        if (reaped > 0)
            continue;
        /* Again and again, since they may fork meanwhile. */
        family_signal_below(getpid(), SIGKILL);
        usleep(500);
    }
}
