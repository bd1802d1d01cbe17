/*
 * A library that is opened with RTLD_DEEPBIND finds the C library's malloc
 * before any that is preloaded. musl has no such flag.
 */
#include <stdlib.h>

#include "harness/preload/preload.h"
#include "harness/witness/mailbox_send.h"

#ifdef RTLD_DEEPBIND

static NOINLINE void report(const char *path)
{
    const char *expected = getenv("GCBENCH_EXPECT"),
               *slash = strrchr(path, '/');
    if (!expected || (!own_mailbox && !mailbox_open()))
        return;
    if (strchr(expected, '/') || strstr(expected, ".so"))
        mailbox_send("fail\tstatus=invalid\tmessage=%.200s is opened with "
                     "RTLD_DEEPBIND, so it uses the C "
                     "library's malloc whichever is preloaded; open it "
                     "without that flag",
                     slash ? slash + 1 : path);
    else if (getenv("GCBENCH_HOOKS"))
        mailbox_send("doubt\tcode=unseen-calls\tmessage=%.200s is opened "
                     "with RTLD_DEEPBIND, so its calls to "
                     "malloc are not seen; open it without that flag",
                     slash ? slash + 1 : path);
}

/* The loader searches the paths of whoever called it, so this must end in a
 * jump, and not a call. The build asks for that. */
HOOK(void *, dlopen, "dlopen", const char *path, int flags)
{
    static void *(*next)(const char *, int);
    if (!next)
        next = (void *(*)(const char *, int))preload_next("dlopen");
    if (path && flags & RTLD_DEEPBIND)
        report(path);
    return next(path, flags);
}

#endif
