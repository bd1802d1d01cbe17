#include "harness/launcher/calls.h"

#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "harness/base/family.h"
#include "harness/base/text.h"

#define UNREADABLE "cannot be watched, since its memory may not be read"

enum kind {
    OPENS,
    OPENS_HOW,
    ALTERS_TARGET,
    ALTERS_NAME,
    MAKES_FOLDER,
    REMOVES,
    CONTROLS,
    STARTS,
    MAKES_SOCKET,
    BINDS,
    CONNECTS,
    SENDS,
    AFFECTS_PROCESS,
    SHARES
};

/* Arguments count from 1, and 0 is none. A path with no folder starts from the
 * working one, and a folder with no path is a file's descriptor. */
struct rule {
    int number;
    enum kind kind;
    const char *verb;
    struct place {
        uint8_t folder, path;
    } places[2];
};

#define LOCKS "takes a lock on"
#define ALTERS "changes"

static const struct rule rules[] = {
#ifdef SYS_open
    {SYS_open, OPENS, "writes to", {{0, 1}}},
    {SYS_creat, ALTERS_TARGET, "writes to", {{0, 1}}},
    {SYS_rename, ALTERS_NAME, "renames", {{0, 1}, {0, 2}}},
    {SYS_link, ALTERS_NAME, "links", {{0, 1}, {0, 2}}},
    {SYS_symlink, ALTERS_NAME, "makes", {{0, 2}}},
    {SYS_unlink, REMOVES, "removes", {{0, 1}}},
    {SYS_rmdir, REMOVES, "removes", {{0, 1}}},
    {SYS_mkdir, MAKES_FOLDER, "makes", {{0, 1}}},
    {SYS_mknod, ALTERS_NAME, "makes", {{0, 1}}},
    {SYS_chmod, ALTERS_TARGET, ALTERS, {{0, 1}}},
    {SYS_chown, ALTERS_TARGET, ALTERS, {{0, 1}}},
    {SYS_lchown, ALTERS_NAME, ALTERS, {{0, 1}}},
    {SYS_utimes, ALTERS_TARGET, ALTERS, {{0, 1}}},
    {SYS_futimesat, ALTERS_TARGET, ALTERS, {{1, 2}}},
#endif
#ifdef SYS_utime
    {SYS_utime, ALTERS_TARGET, ALTERS, {{0, 1}}},
#endif
#ifdef SYS_fcntl64
    {SYS_fcntl64, CONTROLS, LOCKS, {{1}}},
    {SYS_truncate64, ALTERS_TARGET, "writes to", {{0, 1}}},
    {SYS_chown32, ALTERS_TARGET, ALTERS, {{0, 1}}},
    {SYS_utimensat_time64, ALTERS_TARGET, ALTERS, {{1, 2}}},
#endif
#ifdef SYS_renameat
    {SYS_renameat, ALTERS_NAME, "renames", {{1, 2}, {3, 4}}},
#endif
    {SYS_openat, OPENS, "writes to", {{1, 2}}},
    {437 /* openat2 */, OPENS_HOW, "writes to", {{1, 2}}},
    {SYS_truncate, ALTERS_TARGET, "writes to", {{0, 1}}},
    {SYS_renameat2, ALTERS_NAME, "renames", {{1, 2}, {3, 4}}},
    {SYS_linkat, ALTERS_NAME, "links", {{1, 2}, {3, 4}}},
    {SYS_symlinkat, ALTERS_NAME, "makes", {{2, 3}}},
    {SYS_unlinkat, REMOVES, "removes", {{1, 2}}},
    {SYS_mkdirat, MAKES_FOLDER, "makes", {{1, 2}}},
    {SYS_mknodat, ALTERS_NAME, "makes", {{1, 2}}},
    {SYS_fchmodat, ALTERS_TARGET, ALTERS, {{1, 2}}},
    {452 /* fchmodat2 */, ALTERS_TARGET, ALTERS, {{1, 2}}},
    {SYS_fchownat, ALTERS_TARGET, ALTERS, {{1, 2}}},
    {SYS_utimensat, ALTERS_TARGET, ALTERS, {{1, 2}}},
    {SYS_setxattr, ALTERS_TARGET, ALTERS, {{0, 1}}},
    {SYS_lsetxattr, ALTERS_NAME, ALTERS, {{0, 1}}},
    {SYS_removexattr, ALTERS_TARGET, ALTERS, {{0, 1}}},
    {SYS_lremovexattr, ALTERS_NAME, ALTERS, {{0, 1}}},
    {SYS_fsetxattr, ALTERS_TARGET, ALTERS, {{1}}},
    {SYS_fremovexattr, ALTERS_TARGET, ALTERS, {{1}}},
    {SYS_fchmod, ALTERS_TARGET, ALTERS, {{1}}},
    {SYS_fchown, ALTERS_TARGET, ALTERS, {{1}}},
    {SYS_flock, ALTERS_TARGET, LOCKS, {{1}}},
    {SYS_fcntl, CONTROLS, LOCKS, {{1}}},
    {SYS_execve, STARTS, "starts", {{0, 1}}},
    {SYS_execveat, STARTS, "starts", {{1, 2}}},
    {SYS_socket, MAKES_SOCKET},
    {SYS_socketpair, MAKES_SOCKET},
    {SYS_bind, BINDS, "binds", {{3, 2}}},
    {SYS_connect, CONNECTS, "connects to", {{3, 2}}},
    {SYS_sendto, CONNECTS, "sends to", {{6, 5}}},
    {SYS_sendmsg, SENDS, "sends to"},
    {SYS_kill, AFFECTS_PROCESS, "signals", {{1}}},
    {SYS_tkill, AFFECTS_PROCESS, "signals", {{1}}},
    {SYS_tgkill, AFFECTS_PROCESS, "signals", {{1}}},
    {SYS_rt_sigqueueinfo, AFFECTS_PROCESS, "signals", {{1}}},
    {SYS_prlimit64, AFFECTS_PROCESS, ALTERS, {{1}}},
    {SYS_sched_setaffinity, AFFECTS_PROCESS, ALTERS, {{1}}},
    {SYS_sched_setscheduler, AFFECTS_PROCESS, ALTERS, {{1}}},
    {SYS_setpriority, AFFECTS_PROCESS, ALTERS, {{2}}},
    {SYS_ioctl, SHARES, "controls a device"},
    {SYS_shmget, SHARES, "uses System V shared memory"},
    {SYS_semget, SHARES, "uses a System V semaphore"},
    {SYS_semtimedop, SHARES, "uses a System V semaphore"},
    {SYS_msgget, SHARES, "uses a message queue"},
    {SYS_mq_open, SHARES, "uses a message queue"},
    {425 /* io_uring_setup */, SHARES,
     "uses io_uring, which cannot be watched"},
};

static atomic_bool saw_datagrams, saw_temporary;

/* Returns how many bytes it got, since text may end just before a page that is
 * not mapped. */
static ssize_t read_memory(const struct call *call, uint64_t address, void *to,
                           size_t bytes)
{
    size_t first_bytes = LESSER(bytes, 4096 - (size_t)(address % 4096));
    struct iovec from[] = {
        {(void *)(uintptr_t)address, first_bytes},
        {(void *)(uintptr_t)(address + first_bytes), bytes - first_bytes}};
    return process_vm_readv(call->thread, &(struct iovec){to, bytes}, 1, from,
                            2, 0);
}

static bool is_of_this_run(pid_t pid)
{
    while (pid > 1 && pid != getpid() && pid != getppid())
        pid = family_read_status(pid).parent;
    return pid > 1;
}

/* A path by which this process reaches what the thread calls `path`. */
static char *path_from_here(const struct call *call, int folder,
                            const char *path)
{
    static const char *const own[][2] = {
        {"/proc/self", ""},       {"/proc/thread-self", ""},
        {"/dev/fd", "/fd"},       {"/dev/stdin", "/fd/0"},
        {"/dev/stdout", "/fd/1"}, {"/dev/stderr", "/fd/2"}};
    int thread = (int)call->thread;
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (text_starts_with(path, own[i][0]))
            return text_format("/proc/%d%s%s", thread, own[i][1],
                               path + strlen(own[i][0]));
    if (*path == '/' || folder == AT_FDCWD)
        return text_format("/proc/%d/%s%s", thread,
                           *path == '/' ? "root" : "cwd/", path);
    return text_format("/proc/%d/fd/%d%s%s", thread, folder, *path ? "/" : "",
                       path);
}

struct file {
    char name[PATH_MAX + NAME_MAX +
              2]; /* With no link in it; "" if not even its folder is there. */
    struct stat info; /* All 0 if it is not there. */
};

static void find_file(struct file *file, char *path, bool follows)
{
    *file = (struct file){""};
    int fd = open(path, O_PATH | O_CLOEXEC | (follows ? 0 : O_NOFOLLOW));
    char *last = NULL;
    if (fd >= 0) {
        fstat(fd, &file->info);
    } else if (lstat(path, &file->info) == 0) { /* A link to nothing yet. */
        strcpy(file->name, "the target of a link");
    } else {
        for (last = path + strlen(path) - 1; *last == '/';)
            *last-- = '\0';
        last = strrchr(path, '/');
        *last++ = '\0';
        fd = open(path, O_PATH | O_CLOEXEC);
    }
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = fd >= 0 ? readlink(link, file->name, PATH_MAX) : 0;
    if (length > 0 && last)
        snprintf(file->name + length, NAME_MAX + 2, "/%s", last);
    if (fd >= 0)
        close(fd);
    free(path);
}

static bool is_own_file(const struct file *file, const struct job *job)
{
    static const char *const harmless[] = {
        "",        "/dev/null", "/dev/zero", "/dev/urandom", "/dev/random",
        "/dev/tty"};
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (text_equal(file->name, harmless[i]))
            return true;
    if (text_starts_with(file->name, "/proc/"))
        return is_of_this_run(
            (pid_t)strtol(file->name + strlen("/proc/"), NULL, 10));
    return (file->info.st_mode && file->info.st_nlink == 0) ||
           text_starts_with(file->name, "pipe:") ||
           text_starts_with(file->name, "socket:") ||
           (job->folder && text_starts_with(file->name, job->folder) &&
            strchr("/", file->name[strlen(job->folder)]));
}

static char *of_file(const char *verb, const char *name)
{
    return text_format("%s %s; a path under @DIR@ would be each fork's own",
                       verb, name);
}

/* Whether it lies right in a folder that $TMPDIR would stand in for. */
static bool is_temporary(const char *name)
{
    const char *asked = getenv("TMPDIR"),
               *folders[] = {"/tmp", "/var/tmp", asked ? asked : ""};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char *folder = realpath(folders[i], NULL);
        found |= folder && text_starts_with(name, folder) &&
                 name + strlen(folder) == strrchr(name, '/');
        free(folder);
    }
    return found;
}

static char *judge_opening(const struct call *call, const struct rule *rule,
                           const struct file *file)
{
    uint64_t flags = call->arguments[rule->places->path];
    if (rule->kind == OPENS_HOW &&
        read_memory(call, flags, &flags, sizeof flags) != sizeof flags)
        return text_copy(UNREADABLE);
    mode_t mode = file->info.st_mode;
    if (flags & O_PATH || (flags & O_TMPFILE) == O_TMPFILE ||
        (!mode && !(flags & O_CREAT)))
        return NULL;
    saw_temporary = !mode && flags & O_EXCL && is_temporary(file->name);
    if ((flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC || !mode)
        return of_file(rule->verb, file->name);
    return S_ISFIFO(mode) || S_ISCHR(mode) ? of_file("reads from", file->name)
                                           : NULL;
}

static bool is_lock(int command)
{
    /* With those of large files, where they differ. */
    enum {
        SET_LOCK_64 = 13,
        AWAIT_LOCK_64 = 14,
        SET_LOCK_32 = 6,
        AWAIT_LOCK_32 = 7
    };
    return command == SET_LOCK_32 || command == AWAIT_LOCK_32 ||
           command == SET_LOCK_64 || command == AWAIT_LOCK_64 ||
           command == F_OFD_SETLK || command == F_OFD_SETLKW ||
           command == F_SETLEASE;
}

static char *judge_file(const struct call *call, const struct rule *rule,
                        struct place place, const struct job *job)
{
    char path[PATH_MAX + 1] = "";
    uint64_t address = place.path ? call->arguments[place.path - 1] : 0;
    if (address && read_memory(call, address, path, PATH_MAX) <= 0)
        return text_copy(UNREADABLE);
    struct file file;
    find_file(&file,
              path_from_here(call,
                             place.folder
                                 ? (int)call->arguments[place.folder - 1]
                                 : AT_FDCWD,
                             path),
              (rule->kind != ALTERS_NAME && rule->kind != REMOVES) || !*path);
    if (is_own_file(&file, job) ||
        (rule->kind == MAKES_FOLDER && file.info.st_mode) ||
        (rule->kind == REMOVES && !file.info.st_mode))
        return NULL;
    if (rule->kind == MAKES_FOLDER)
        saw_temporary = is_temporary(file.name);
    if (rule->kind == STARTS)
        return file.info.st_mode & (S_ISUID | S_ISGID) ||
                       getxattr(file.name, "security.capability", NULL, 0) > 0
                   ? text_format("starts %s, whose privileges a watched run "
                                 "would not have",
                                 file.name)
                   : NULL;
    return rule->kind == OPENS || rule->kind == OPENS_HOW
               ? judge_opening(call, rule, &file)
               : of_file(rule->verb, file.name);
}

static char *judge_address(const struct call *call, const struct rule *rule,
                           uint64_t address, size_t bytes,
                           const struct job *job)
{
    union {
        struct sockaddr_in
            internet; /* The port is at the same place in version 6. */
        struct sockaddr_in6 six;
        struct sockaddr_un local;
        char text[sizeof(struct sockaddr_un) + 1];
    } to = {.text = ""};
    if (address && bytes &&
        read_memory(call, address, &to, LESSER(bytes, sizeof to.local)) <= 0)
        return text_copy(UNREADABLE);
    int family = to.internet.sin_family;
    unsigned port = ntohs(to.internet.sin_port);
    if (family == AF_INET || family == AF_INET6) {
        uint32_t host = ntohl(to.internet.sin_addr.s_addr);
        bool is_here = family == AF_INET
                           ? host >> 24 == 127 || host == 0
                           : IN6_IS_ADDR_LOOPBACK(&to.six.sin6_addr) ||
                                 IN6_IS_ADDR_UNSPECIFIED(&to.six.sin6_addr);
        if (port == 0 ||
            (port == job->port && (is_here || rule->kind == BINDS)))
            return NULL;
        return text_format("%s port %u%s", rule->verb, port,
                           is_here ? "; @PORT@ would be each fork's own"
                                   : " of a host that its copies would share");
    }
    if (family != AF_UNIX || !*to.local.sun_path)
        return family == AF_UNSPEC
                   ? NULL
                   : text_format("%s a socket that has no file or port",
                                 rule->verb);
    struct file file;
    find_file(&file, path_from_here(call, AT_FDCWD, to.local.sun_path), true);
    return is_own_file(&file, job) ||
                   (rule->kind != BINDS && !file.info.st_mode)
               ? NULL
               : of_file(rule->verb, file.name);
}

static char *judge_target(const struct call *call, const struct rule *rule)
{
    pid_t target = (pid_t)call->arguments[rule->places->folder - 1];
    /* setpriority's first argument may make that a group or a user. */
    bool is_many = target == -1 ||
                   (rule->places->folder > 1 && (int)call->arguments[0] != 0);
    bool is_stranger = target != 0 &&
                       family_read_status(abs(target)).parent != UNKNOWN &&
                       !is_of_this_run(abs(target));
    return is_many || is_stranger
               ? text_format("%s a process that it did not start", rule->verb)
               : NULL;
}

static char *judge_socket(const struct call *call, const struct job *job)
{
    int family = (int)call->arguments[0],
        type = (int)call->arguments[1] & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
    bool is_usual =
        family == AF_UNIX || family == AF_INET || family == AF_INET6;
    if (is_usual &&
        (type == SOCK_STREAM || (type == SOCK_SEQPACKET && family == AF_UNIX)))
        return NULL;
    saw_datagrams = true;
    return is_usual && type == SOCK_DGRAM && job->watch == WATCH_THOROUGH
               ? NULL
               : text_copy("opens a socket that could reach anything");
}

char *calls_judge(const struct call *call, const struct job *job)
{
    const struct rule *rule = rules;
    while (rule < rules + COUNT_OF(rules) && rule->number != call->number)
        rule++;
    if (rule == rules + COUNT_OF(rules))
        return text_format(
            "makes system call %d, which is not known to be harmless",
            call->number);
    if (rule->kind == SHARES)
        return text_copy(rule->verb);
    if (rule->kind == AFFECTS_PROCESS)
        return judge_target(call, rule);
    if (rule->kind == MAKES_SOCKET)
        return judge_socket(call, job);
    struct msghdr message;
    if (rule->kind == SENDS)
        return read_memory(call, call->arguments[1], &message,
                           sizeof message) != sizeof message
                   ? text_copy(UNREADABLE)
                   : judge_address(call, rule, (uintptr_t)message.msg_name,
                                   message.msg_namelen, job);
    if (rule->kind == BINDS ||
        rule->kind == CONNECTS) /* Its "folder" is the address's length. */
        return judge_address(
            call, rule, call->arguments[rule->places->path - 1],
            (socklen_t)call->arguments[rule->places->folder - 1], job);
    if (rule->kind == CONTROLS && !is_lock((int)call->arguments[1]))
        return NULL;
    char *shared = judge_file(call, rule, rule->places[0], job);
    return shared || !rule->places[1].path
               ? shared
               : judge_file(call, rule, rule->places[1], job);
}

void calls_report(void)
{
    record_add("hello\tdatagrams=%d\ttemporary=%d", saw_datagrams,
               saw_temporary);
}
