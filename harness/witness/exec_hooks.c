#include "harness/witness/exec_hooks.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "harness/base/loader.h"
#include "harness/preload/preload.h"
#include "harness/witness/count_calls.h"
#include "harness/witness/exit_hooks.h"
#include "harness/witness/mailbox_send.h"

typedef int exec_function(const char *path, char *const argv[],
                          char *const env[]);
typedef int spawn_function(pid_t *pid, const char *path,
                           const posix_spawn_file_actions_t *actions,
                           const posix_spawnattr_t *attributes,
                           char *const argv[], char *const env[]);

static const char *witness_path;
static any_function next_execve, next_execvpe, next_spawn, next_spawnp,
    next_system, next_popen;

/* Before they are needed if it can, since a child of vfork must not call the
 * loader. */
static void find_next(void)
{
    if (next_spawnp)
        return;
    next_execve = preload_next("execve");
    next_execvpe = preload_next("execvpe");
    next_system = preload_next("system");
    next_popen = preload_next("popen");
    next_spawn = preload_next("posix_spawn");
    next_spawnp = preload_next("posix_spawnp");
}

void exec_hooks_install(const char *witness)
{
    find_next();
    witness_path = witness;
}

/* The loader itself has no loader, and yet preloads. */
static bool is_static(const char *path, const char *name)
{
    int saved_errno = errno;
    int fd = name != path && strncmp(name, "ld-", strlen("ld-")) != 0
                 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                 : -1;
    char loader[8];
    bool has_none = fd >= 0 && loader_of(fd, loader, sizeof loader) && !*loader;
    if (fd >= 0)
        close(fd);
    errno = saved_errno;
    return has_none;
}

static bool inherits_witness(char *const env[])
{
    for (; env && *env; env++)
        if (strncmp(*env, "LD_PRELOAD=", strlen("LD_PRELOAD=")) == 0 &&
            strstr(*env, witness_path))
            return true;
    return false;
}

static void check_next_program(const char *path, char *const env[])
{
    find_next();
    if (!witness_path || !path)
        return;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (!mailbox_is_in_reach()) {
        count_calls_stop();
        mailbox_send("hello\tother_user=%.200s", name);
    }
    const char *cause = !inherits_witness(env)
                            ? "was started with LD_PRELOAD replaced or cleared"
                        : is_static(path, name) ? "is static"
                                                : NULL;
    if (!cause)
        return;
    own_mailbox->unserved_starts++;
    mailbox_send(
        "doubt\tcode=unserved\tmessage=%.200s %s, so it ran on one and the "
        "same malloc in every case, as "
        "it would without gcbench; only the rest of the program was compared",
        name, cause);
}

exec_function watch_execve REPLACES("execve");
exec_function watch_execvpe REPLACES("execvpe");
int watch_execv(const char *path, char *const argv[]) REPLACES("execv");
int watch_execvp(const char *path, char *const argv[]) REPLACES("execvp");
spawn_function watch_spawn REPLACES("posix_spawn");
spawn_function watch_spawnp REPLACES("posix_spawnp");

int watch_execve(const char *path, char *const argv[], char *const env[])
{
    check_next_program(path, env);
    return ((exec_function *)next_execve)(path, argv, env);
}

int watch_execvpe(const char *path, char *const argv[], char *const env[])
{
    check_next_program(path, env);
    return ((exec_function *)next_execvpe)(path, argv, env);
}

int watch_execv(const char *path, char *const argv[])
{
    check_next_program(path, environ);
    return ((exec_function *)next_execve)(path, argv, environ);
}

int watch_execvp(const char *path, char *const argv[])
{
    check_next_program(path, environ);
    return ((exec_function *)next_execvpe)(path, argv, environ);
}

int watch_spawn(pid_t *pid, const char *path,
                const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const argv[],
                char *const env[])
{
    check_next_program(path, env);
    exit_hooks_note_child();
    return ((spawn_function *)next_spawn)(pid, path, actions, attributes, argv,
                                          env);
}

int watch_spawnp(pid_t *pid, const char *path,
                 const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const argv[],
                 char *const env[])
{
    check_next_program(path, env);
    exit_hooks_note_child();
    return ((spawn_function *)next_spawnp)(pid, path, actions, attributes, argv,
                                           env);
}

/* The C library's own versions of the rest would go past those above. */
int watch_system(const char *line) REPLACES("system");
FILE *watch_popen(const char *line, const char *mode) REPLACES("popen");
int watch_execl(const char *path, char *first, ...) REPLACES("execl");
int watch_execlp(const char *path, char *first, ...) REPLACES("execlp");
int watch_execle(const char *path, char *first, ...) REPLACES("execle");

int watch_system(const char *line)
{
    check_next_program(line ? "sh" : NULL, environ);
    return ((int (*)(const char *))next_system)(line);
}

FILE *watch_popen(const char *line, const char *mode)
{
    check_next_program("sh", environ);
    return ((FILE * (*)(const char *, const char *)) next_popen)(line, mode);
}

static int exec_listed(exec_function *exec, const char *path, char *first,
                       va_list rest, bool ends_with_env)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counted, char *))
        count++;
    va_end(counted);
    char **argv = __builtin_alloca(count * sizeof *argv);
    for (size_t i = 0; i < count; i++)
        argv[i] = i == 0 ? first : va_arg(rest, char *);
    return exec(path, argv, ends_with_env ? va_arg(rest, char **) : environ);
}

#define WATCH_LISTED(name, exec, ends_with_env)                                \
    int name(const char *path, char *first, ...)                               \
    {                                                                          \
        va_list rest;                                                          \
        va_start(rest, first);                                                 \
        int failure = exec_listed(exec, path, first, rest, ends_with_env);     \
        va_end(rest);                                                          \
        return failure;                                                        \
    }

WATCH_LISTED(watch_execl, watch_execve, false)
WATCH_LISTED(watch_execlp, watch_execvpe, false)
WATCH_LISTED(watch_execle, watch_execve, true)
