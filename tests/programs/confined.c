/* Forbids itself to open, protect or ask about anything, and then serves so
 * many requests, of which each loses a block.
 *
 *     confined REQUESTS */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/base/common.h"

static void *volatile last;

static bool forbid(unsigned call)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){COUNT_OF(rules), rules}) == 0;
}

static NOINLINE void lose_reply(void)
{
    last = memset(malloc(1000), 1, 1000);
}

int main(int argc, char **argv)
{
    static const unsigned calls[] = {SYS_openat, SYS_mprotect, SYS_getpid,
                                     SYS_gettid, SYS_kill,     SYS_fallocate,
                                     SYS_close};
    free(last = malloc(1));
    if (argc != 2 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        return 2;
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (!forbid(calls[i]))
            return 2;
    mallopt(M_TOP_PAD, 1 << 17);
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        for (int i = 0; i < 500; i++)
            free(last = malloc(80));
        lose_reply();
        usleep(1000);
    }
    return 0;
}
