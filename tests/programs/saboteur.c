/* Runs a command, and spoils the Nth of its calls that write, sync, link, close
 * or rename a file in the current folder. It exits as the command does, or with
 * 99 if there were fewer such calls.
 *
 *     saboteur fail|kill N COMMAND [ARG...]
 *
 * stdio's own calls cannot be interposed, so seccomp hands them over. */
#include <errno.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_SABOTAGE = 98, NOTHING_SPOILED = 99 };

#ifndef SYS_rename
#define SYS_rename SYS_renameat
#endif

#define HAND_OVER(call)                                                        \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),                           \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)

/* From here on, this process must make none of those calls itself. */
static int listen_to_calls(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        HAND_OVER(SYS_write),
        HAND_OVER(SYS_fsync),
        HAND_OVER(SYS_close),
        HAND_OVER(SYS_linkat),
        HAND_OVER(SYS_rename),
        HAND_OVER(SYS_renameat2),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                        SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
}

static bool touches_folder(const struct seccomp_notif *call, const char *folder)
{
    if (call->data.nr != SYS_write && call->data.nr != SYS_fsync &&
        call->data.nr != SYS_close)
        return true;
    char link[64], target[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%u/fd/%d", call->pid,
             (int)call->data.args[0]);
    size_t length = strlen(folder);
    return readlink(link, target, sizeof target - 1) > 0 &&
           strncmp(target, folder, length) == 0 && target[length] == '/';
}

int main(int argc, char **argv)
{
    char folder[PATH_MAX];
    int listener =
        argc > 3 && getcwd(folder, sizeof folder) ? listen_to_calls() : -1;
    if (listener < 0)
        return CANNOT_SABOTAGE;
    pid_t command = fork();
    if (command == 0) {
        execvp(argv[3], argv + 3);
        _exit(CANNOT_SABOTAGE);
    }

    long calls_left = strtol(argv[2], NULL, 10);
    int status = 0;
    while (waitpid(command, &status, WNOHANG) == 0) {
        struct seccomp_notif call = {0};
        if (poll(&(struct pollfd){listener, POLLIN, 0}, 1, 1) <= 0 ||
            ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
            continue;
        struct seccomp_notif_resp answer = {
            .id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        if ((pid_t)call.pid == command && touches_folder(&call, folder) &&
            --calls_left == 0) {
            answer = (struct seccomp_notif_resp){.id = call.id, .error = -EIO};
            if (strcmp(argv[1], "kill") == 0)
                kill(command, SIGKILL);
        }
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    if (calls_left > 0)
        _exit(NOTHING_SPOILED);
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}
