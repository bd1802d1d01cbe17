#include "harness/launcher/sharing.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/base/record.h"
#include "harness/base/text.h"
#include "harness/launcher/calls.h"

/* musl-gcc has no kernel headers. */
#if __has_include(<linux/seccomp.h>)
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#endif

#if defined(__x86_64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#elif defined(__arm__)
#define OWN_ARCHITECTURE AUDIT_ARCH_ARM
#endif

static char *_Atomic finding;

#if defined(SECCOMP_USER_NOTIF_FLAG_CONTINUE) && defined(OWN_ARCHITECTURE)

enum { NO_LISTENER_YET = -2 };
static _Atomic int listener = NO_LISTENER_YET;

static void *judge_calls(void *job)
{
    while (listener == NO_LISTENER_YET)
        usleep(100);
    while (listener >= 0) {
        struct seccomp_notif request = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
            continue;
        struct call call = {
            (pid_t)request.pid,
            request.data.arch == OWN_ARCHITECTURE ? request.data.nr : -1};
        memcpy(call.arguments, request.data.args, sizeof call.arguments);
        if (!finding && call.thread != getpid())
            finding = calls_judge(&call, job);
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
              &(struct seccomp_notif_resp){
                  request.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
    }
    return NULL;
}

#define LOAD(member)                                                           \
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define JUMP(test, value, if_so, if_not)                                       \
    BPF_JUMP(BPF_JMP | (test) | BPF_K, value, if_so, if_not)
#define NOTIFY BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static int install_filter(void)
{
    enum { OPENING_STEPS = 11 };
    struct sock_filter steps[OPENING_STEPS + 2 * CALLS_MOST + 1] = {
        LOAD(arch), JUMP(BPF_JEQ, OWN_ARCHITECTURE, 1, 0), NOTIFY, LOAD(nr),
        JUMP(BPF_JGE, CALLS_FIRST_UNKNOWN, 0, 1), NOTIFY,
        /* An address of no length is a plain send. */
        JUMP(BPF_JEQ, SYS_sendto, 0, 4), LOAD(args[5]), JUMP(BPF_JEQ, 0, 0, 1),
        ALLOW, NOTIFY};
    unsigned short count = OPENING_STEPS;
    for (size_t i = 0; calls_watched(i) >= 0; i++) {
        steps[count++] =
            (struct sock_filter)JUMP(BPF_JEQ, (unsigned)calls_watched(i), 0, 1);
        steps[count++] = (struct sock_filter)NOTIFY;
    }
    steps[count++] = (struct sock_filter)ALLOW;
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                        SECCOMP_FILTER_FLAG_NEW_LISTENER,
                        &(struct sock_fprog){count, steps});
}

/* Before Linux 5.5 a call could not be let go ahead. This flag came with 5.7,
 * and is refused before the filter is read. */
static bool kernel_can_continue(void)
{
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                   SECCOMP_FILTER_FLAG_TSYNC_ESRCH, NULL) != 0 &&
           errno == EFAULT;
}

void sharing_watch(const struct job *job)
{
    pthread_t judge;
    bool is_ready = kernel_can_continue() &&
                    pthread_create(&judge, NULL, judge_calls, (void *)job) == 0;
    int fd = is_ready ? install_filter() : -1;
    if (is_ready && fd < 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        fd = install_filter();
    listener = fd;
    if (fd < 0)
        finding = text_copy("cannot be watched, since this kernel or container "
                            "allows no seccomp notifications");
}

#else

void sharing_watch(const struct job *job)
{
    (void)job;
    finding = text_copy("cannot be watched by this build of gcbench");
}

#endif

void sharing_report(void)
{
    char *shared = finding ? finding : calls_conclude();
    record_add("hello\tshared=%.600s",
               shared ? text_blank_controls(shared) : "");
}
