/* Preloaded into the user's command and all that it starts, ahead of the
 * allocator. Before main, it proves which library serves that process.
 *
 * GCBENCH_EXPECT is "libc", a collector's backend or a library's path. With
 * GCBENCH_PROBE set, the process ends once it has answered. */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#include "allocators/linked.h"
#include "harness/base/record.h"

static bool open_pipe(int *fd)
{
    const char *path = getenv(RECORD_PIPE_VARIABLE);
    *fd = path ? open(path, O_WRONLY | O_CLOEXEC) : -1;
    record_open(*fd);
    return *fd >= 0;
}

static const char *file_serving(const char *name)
{
    Dl_info info;
    void *symbol = NULL;
    if (!dladdr1(dlsym(RTLD_DEFAULT, name), &info, &symbol, RTLD_DL_SYMENT))
        return NULL;
    /* A program that is no PIE has a stub for each function whose address it
     * takes. The stub leads to the first definition after this library. */
    if (symbol && ((const ElfW(Sym) *)symbol)->st_shndx == SHN_UNDEF &&
        !dladdr(dlsym(RTLD_NEXT, name), &info))
        return NULL;
    return info.dli_fname;
}

static void check_malloc(const char *expected, const char *failure)
{
    const char *library = strcmp(expected, "libc") == 0
                              ? file_serving("gnu_get_libc_version")
                              : expected;
    const char *file = file_serving("malloc");
    if (proof_same_file(file, library) &&
        proof_same_file(file_serving("free"), library))
        record_add("witness");
    else
        record_add(
            "fail\tstatus=%s\tmessage=%s has its own malloc (in %s), so "
            "another cannot be measured in it; build it with the system's",
            failure, program_invocation_short_name,
            file ? file : "an unknown file");
}

static void check_collector(const struct linked_collector *collector,
                            bool probing)
{
    any_function marker = proof_lookup(collector->marker);
    if (marker) {
        record_add("fact\tlibrary=%s", file_serving(collector->marker));
        collector->send_version(marker);
        record_add("witness");
    } else if (probing) {
        record_add("fail\tstatus=refused\tmessage=%s is not linked to %s, "
                   "so %s does not apply to it; name the real program, not "
                   "a script that starts it",
                   program_invocation_short_name, collector->library,
                   collector->backend);
    }
}

__attribute__((constructor)) static void testify(void)
{
    int saved_errno = errno, fd;
    const char *expected = getenv("GCBENCH_EXPECT");
    bool probing = getenv("GCBENCH_PROBE") != NULL;
    if (expected && open_pipe(&fd)) {
        const struct linked_collector *collector =
            linked_collector_of(expected);
        if (collector)
            check_collector(collector, probing);
        else
            check_malloc(expected, probing ? "refused" : "invalid");
        record_flush();
        close(fd);
    }
    if (probing)
        _exit(0);
    errno = saved_errno;
}
