#include "harness/launcher/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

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

#if defined(SECCOMP_FILTER_FLAG_TSYNC_ESRCH) && defined(OWN_ARCHITECTURE)

// clang-format off
static const uint32_t harmless[] = {
    /* Files that are open already, and looking at others. */
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64,
    SYS_preadv, SYS_pwritev, SYS_preadv2, SYS_pwritev2, SYS_close, SYS_lseek,
    SYS_fstat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_getdents64, SYS_dup,
    SYS_readlinkat, SYS_faccessat, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_dup3,
    SYS_umask, SYS_pipe2, SYS_ftruncate, SYS_fallocate, SYS_fsync, SYS_splice,
    SYS_fdatasync, SYS_sendfile, SYS_copy_file_range, SYS_readahead, SYS_tee,
    SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr,
    SYS_flistxattr, SYS_inotify_init1, SYS_inotify_add_watch,
    SYS_inotify_rm_watch, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    SYS_ppoll, SYS_pselect6, SYS_eventfd2, SYS_listen, SYS_accept, SYS_accept4,
    SYS_shutdown, SYS_getsockname, SYS_getpeername, SYS_getsockopt,
    SYS_setsockopt, SYS_recvfrom, SYS_recvmsg, SYS_recvmmsg,
    /* Its own memory. */
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync,
    SYS_mincore, SYS_mlock, SYS_mlock2, SYS_munlock, SYS_mlockall, SYS_mbind,
    SYS_munlockall, SYS_get_mempolicy, SYS_set_mempolicy, SYS_membarrier,
    SYS_memfd_create, SYS_pkey_alloc, SYS_pkey_free, SYS_pkey_mprotect,
    /* Its own threads, children and identity. */
    SYS_clone, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_futex,
    SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_prctl, SYS_getpid,
    SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_getgroups, SYS_getresuid, SYS_getresgid, SYS_getpgid, SYS_getsid,
    SYS_setsid, SYS_setpgid, SYS_setuid, SYS_setgid, SYS_setreuid, SYS_setregid,
    SYS_setresuid, SYS_setresgid, SYS_setgroups, SYS_capget, SYS_capset,
    SYS_getrusage, SYS_times, SYS_uname, SYS_sysinfo, SYS_getcpu, SYS_getrandom,
    SYS_getpriority, SYS_setrlimit, SYS_personality, SYS_sched_yield,
    SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler,
    SYS_sched_getattr, SYS_sched_get_priority_max, SYS_sched_get_priority_min,
    /* Its own signals and timers. */
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_rt_sigpending, SYS_sigaltstack, SYS_signalfd4,
    SYS_restart_syscall, SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime,
    SYS_clock_getres, SYS_gettimeofday, SYS_getitimer, SYS_setitimer,
    SYS_timer_create, SYS_timer_settime, SYS_timer_gettime, SYS_timer_delete,
    SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime,
    434 /* pidfd_open */, 435 /* clone3 */, 436 /* close_range */,
    439 /* faccessat2 */, 441 /* epoll_pwait2 */, 449 /* futex_waitv */,
#ifdef SYS_open
    SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_dup2,
    SYS_pipe, SYS_fork, SYS_vfork, SYS_pause, SYS_poll, SYS_epoll_create,
    SYS_epoll_wait, SYS_getpgrp,
#endif
#ifdef __x86_64__
    SYS_select, SYS_time, SYS_alarm, SYS_arch_prctl,
#endif
#ifdef __arm__
    SYS_mmap2, SYS__llseek, SYS_stat64, SYS_lstat64, SYS_fstat64, SYS_fstatat64,
    SYS_statfs64, SYS_fstatfs64, SYS_ftruncate64, SYS_sendfile64, SYS_send,
    SYS_recv, SYS__newselect, SYS_ugetrlimit, SYS_sigreturn, SYS_getuid32,
    SYS_geteuid32, SYS_getgid32, SYS_getegid32, SYS_getgroups32,
    SYS_arm_fadvise64_64, SYS_clock_gettime64, SYS_clock_getres_time64,
    SYS_clock_nanosleep_time64, SYS_pselect6_time64, SYS_ppoll_time64,
    SYS_futex_time64, 0xf0002 /* cacheflush */, 0xf0005 /* set_tls */,
#else
    SYS_mmap, SYS_newfstatat, SYS_getrlimit, SYS_fadvise64, SYS_sync_file_range,
#endif
};
// clang-format on

#define ALL UINT32_MAX
#define WRITING (O_ACCMODE | O_CREAT | O_TRUNC)

/* Calls that are harmless if the bits of `mask` in an argument are `value`. */
static const struct condition {
    uint32_t number, argument, mask, value;
    bool only_if_quick;
    uint32_t error; /* If not 0, the call fails with this. */
} conditions[] = {
#ifdef SYS_open
    {SYS_open, 1, WRITING, 0, true},
#endif
    {SYS_openat, 2, WRITING, 0, true},
    /* Only a datagram goes to its address, and a quick watch allows none. */
    {SYS_sendmsg, 2, MSG_FASTOPEN, 0, true},
    {SYS_sendto, 5, ALL, 0},
    /* A plain write to this could change the network. libc does without it. */
    {SYS_socket, 0, ALL, AF_NETLINK, .error = EAFNOSUPPORT},
    {SYS_fcntl, 1, ~3U, 0}, /* Up to F_GETFL. */
    {SYS_fcntl, 1, ALL, F_SETFL},
    {SYS_prlimit64, 0, ALL, 0},
    {SYS_ioctl, 1, ALL, TCGETS},
    {SYS_ioctl, 1, ALL, 0x802c542a}, /* TCGETS2 */
    {SYS_ioctl, 1, ALL, TIOCGWINSZ},
    {SYS_ioctl, 1, ALL, TIOCGPGRP},
    {SYS_ioctl, 1, ALL, FIONREAD},
    {SYS_ioctl, 1, ALL, FIONBIO},
    {SYS_ioctl, 1, ALL, FIOASYNC},
    {SYS_ioctl, 1, ALL, FIOCLEX},
    {SYS_ioctl, 1, ALL, FIONCLEX},
    {SYS_ioctl, 1, ALL, 0x40049409}, /* FICLONE, to a file open for writing */
};

#define STEP(code, value) ((struct sock_filter)BPF_STMT(code, value))
#define LOAD(offset) STEP(BPF_LD | BPF_W | BPF_ABS, (uint32_t)(offset))
#define SKIP_UNLESS(value, steps)                                              \
    ((struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, steps))

static unsigned short write_filter(struct sock_filter *steps, bool is_quick)
{
    struct sock_filter *at = steps;
    *at++ = LOAD(offsetof(struct seccomp_data, arch));
    *at++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K,
                                         OWN_ARCHITECTURE, 1, 0);
    *at++ = STEP(BPF_RET, SECCOMP_RET_USER_NOTIF);
    *at++ = LOAD(offsetof(struct seccomp_data, nr));
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        *at++ = SKIP_UNLESS(harmless[i], 1);
        *at++ = STEP(BPF_RET, SECCOMP_RET_ALLOW);
    }
    for (const struct condition *rule = conditions;
         rule < conditions + COUNT_OF(conditions); rule++) {
        if (rule->only_if_quick && !is_quick)
            continue;
        *at++ = LOAD(offsetof(struct seccomp_data, nr));
        *at++ = SKIP_UNLESS(rule->number, 4);
        *at++ = LOAD(offsetof(struct seccomp_data, args) +
                     rule->argument * sizeof(uint64_t));
        *at++ = STEP(BPF_ALU | BPF_AND | BPF_K, rule->mask);
        *at++ = SKIP_UNLESS(rule->value, 1);
        *at++ = STEP(BPF_RET, rule->error ? SECCOMP_RET_ERRNO | rule->error
                                          : SECCOMP_RET_ALLOW);
    }
    *at++ = STEP(BPF_RET, SECCOMP_RET_USER_NOTIF);
    return (unsigned short)(at - steps);
}

static int set_filter(unsigned flags, const struct sock_fprog *filter)
{
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, filter);
}

int filter_install(enum watch_level level)
{
    /* Before Linux 5.5 a call could not be let go. This flag came with 5.7, and
     * is refused before the filter is read. */
    if (set_filter(SECCOMP_FILTER_FLAG_TSYNC_ESRCH, NULL) == 0 ||
        errno != EFAULT)
        return -1;
    struct sock_filter
        steps[5 + 2 * COUNT_OF(harmless) + 6 * COUNT_OF(conditions)];
    struct sock_fprog filter = {write_filter(steps, level == WATCH_QUICK),
                                steps};
    int listener = set_filter(SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
    return listener < 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
               ? set_filter(SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter)
               : listener;
}

bool filter_receive(int listener, struct call *call)
{
    struct seccomp_notif request = {0};
    bool has_come = ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) == 0;
    *call = (struct call){
        request.id, (pid_t)request.pid,
        request.data.arch == OWN_ARCHITECTURE ? request.data.nr : -1};
    memcpy(call->arguments, request.data.args, sizeof call->arguments);
    return has_come;
}

void filter_let_go(int listener, const struct call *call)
{
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
          &(struct seccomp_notif_resp){
              call->id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}

#else

int filter_install(enum watch_level level)
{
    (void)level;
    return -1;
}

bool filter_receive(int listener, struct call *call)
{
    (void)listener, (void)call;
    return false;
}

void filter_let_go(int listener, const struct call *call)
{
    (void)listener, (void)call;
}

#endif
