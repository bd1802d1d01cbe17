#include "harness/preload/heirs.h"

#include <spawn.h>
#include <unistd.h>

#include "harness/preload/preload.h"
#include "harness/preload/testimony.h"

typedef int exec_function(const char *path, char *const argv[],
                          char *const env[]);
typedef int spawn_function(pid_t *pid, const char *path,
                           const posix_spawn_file_actions_t *actions,
                           const posix_spawnattr_t *attributes,
                           char *const argv[], char *const env[]);

static const char *witness_path;
static any_function next_execve, next_execvpe, next_spawn, next_spawnp;

/* Before they are needed if it can, since a child of vfork must not call the
 * loader. */
static void find_next(void)
{
    if (next_spawnp)
        return;
    next_execve = preload_next("execve");
    next_execvpe = preload_next("execvpe");
    next_spawn = preload_next("posix_spawn");
    next_spawnp = preload_next("posix_spawnp");
}

void heirs_watch(const char *witness)
{
    find_next();
    witness_path = witness;
}

static void check_heir(const char *path, char *const env[])
{
    find_next();
    if (!witness_path || !path)
        return;
    for (; env && *env; env++)
        if (strncmp(*env, "LD_PRELOAD=", strlen("LD_PRELOAD=")) == 0 &&
            strstr(*env, witness_path))
            return;
    const char *slash = strrchr(path, '/');
    testimony_give("doubt\tcode=unserved\tmessage=%.200s was started with "
                   "LD_PRELOAD replaced or cleared, so it ran on one and the "
                   "same malloc in every case; "
                   "only the rest of the program was compared. Let it inherit "
                   "that variable",
                   slash ? slash + 1 : path);
}

exec_function watch_execve REPLACES("execve");
exec_function watch_execvpe REPLACES("execvpe");
int watch_execv(const char *path, char *const argv[]) REPLACES("execv");
int watch_execvp(const char *path, char *const argv[]) REPLACES("execvp");
spawn_function watch_spawn REPLACES("posix_spawn");
spawn_function watch_spawnp REPLACES("posix_spawnp");

int watch_execve(const char *path, char *const argv[], char *const env[])
{
    check_heir(path, env);
    return ((exec_function *)next_execve)(path, argv, env);
}

int watch_execvpe(const char *path, char *const argv[], char *const env[])
{
    check_heir(path, env);
    return ((exec_function *)next_execvpe)(path, argv, env);
}

int watch_execv(const char *path, char *const argv[])
{
    check_heir(path, environ);
    return ((exec_function *)next_execve)(path, argv, environ);
}

int watch_execvp(const char *path, char *const argv[])
{
    check_heir(path, environ);
    return ((exec_function *)next_execvpe)(path, argv, environ);
}

int watch_spawn(pid_t *pid, const char *path,
                const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const argv[],
                char *const env[])
{
    check_heir(path, env);
    return ((spawn_function *)next_spawn)(pid, path, actions, attributes, argv,
                                          env);
}

int watch_spawnp(pid_t *pid, const char *path,
                 const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const argv[],
                 char *const env[])
{
    check_heir(path, env);
    return ((spawn_function *)next_spawnp)(pid, path, actions, attributes, argv,
                                           env);
}
