/*
 * Preloaded into the user's program and all that it starts, ahead of the
 * allocator. Before main, it proves which library serves that process.
 *
 * GCBENCH_EXPECT is "libc", "linked" for whichever malloc the program is linked
 * to, a library's path, a collector's backend, or "itself" for a program that
 * holds its collector. With GCBENCH_PROBE set, the
 * process ends once it has answered.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "allocators/linked.h"
#include "harness/preload/preload.h"
#include "harness/witness/count_calls.h"
#include "harness/witness/exec_hooks.h"
#include "harness/witness/exit_hooks.h"
#include "harness/witness/image.h"
#include "harness/witness/mailbox_send.h"
#include "harness/witness/own_entries.h"
#include "harness/witness/settings.h"

static const struct linked_collector *serving_collector;
static pid_t first_pid;
static bool is_on_libc;

static const char *file_at(void *address)
{
    Dl_info info;
    return address && dladdr(address, &info) ? info.dli_fname : NULL;
}

static const char *file_serving(const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    const char *file = file_at(address), *hooks = getenv("GCBENCH_HOOKS");
    /* Both of these lead to the first definition after this library. */
    if (file &&
        (image_is_program_stub(address) || (hooks && strcmp(hooks, file) == 0)))
        return file_at(dlsym(RTLD_NEXT, name));
    return file;
}

/* A failed lookup makes glibc allocate, and leaves an error for the program's
 * next dlerror. */
static const char *optional_file_serving(const char *name)
{
    const char *file = file_serving(name);
    dlerror();
    return file;
}

static void note_call_of_new(const struct reference *reference, void *file)
{
    Dl_info module;
    const char **definer = file;
    if (*definer && strcmp(reference->name, OPERATOR_NEW) == 0 &&
        dladdr(reference->slot, &module) &&
        !proof_same_file(module.dli_fname, *definer) &&
        !strstr(module.dli_fname, "libstdc++"))
        *definer = NULL;
}

/* A C program gets the operator with a malloc that it is linked to, and has no
 * use for it. */
static bool is_unused_new(const char *file)
{
    const char *uncalled = file;
    image_visit_references(note_call_of_new, &uncalled);
    return uncalled && strcmp(file, program_invocation_name) != 0;
}

/* Returns whether operator new, if there is one, leads to the allocator. */
static bool check_operator_new(const char *library, const char *runtime)
{
    const char *file = optional_file_serving(OPERATOR_NEW);
    if (!file || proof_same_file(file, library) ||
        (runtime && proof_same_file(file, runtime)))
        return file != NULL;
    if (is_unused_new(file))
        return false;
    mailbox_send("doubt\tcode=operator-new\tmessage=%s has its own operator "
                 "new (in %s), so its C++ objects reach the allocator only "
                 "if that calls malloc; "
                 "to compare them too, build it without",
                 program_invocation_short_name, file);
    return false;
}

/* Another malloc in a shared library gives way to the C library, if that is
 * preloaded. The driver then starts again with it. */
static void refuse_malloc(const char *file, const char *library,
                          const char *runtime, bool probing)
{
    const char *name = program_invocation_short_name;
    const char *slash = file ? strrchr(file, '/') : NULL;
    bool is_in_library = file && strcmp(file, program_invocation_name) != 0;
    const char *preloads = getenv("LD_PRELOAD");
    bool is_libcs = proof_same_file(file, file_serving("__libc_start_main"));
    if (is_libcs && !is_on_libc) {
        /* musl says nothing of a preload that it cannot load. */
        mailbox_send("fail\tstatus=%s\tmessage=%s did not load %s, and was "
                     "served by its C library; name the machine's own build "
                     "of that allocator for %s, with lib=",
                     probing ? "refused" : "invalid", name, library, file);
    } else if (is_in_library && preloads &&
               strstr(preloads, slash ? slash + 1 : file)) {
        mailbox_send("fail\tstatus=invalid\tmessage=%s was served by %s, "
                     "which something put before the allocator in "
                     "LD_PRELOAD; leave that variable alone",
                     name, file);
    } else if (is_in_library && is_on_libc) {
        mailbox_send("hello\tlinked_malloc=%s\tlibc=%s%s%s", file, library,
                     runtime ? ":" : "", runtime ? runtime : "");
        if (!probing)
            _exit(1);
    } else {
        mailbox_send(
            "fail\tstatus=%s\tmessage=%s has its own malloc (in %s), so "
            "another cannot be measured in it; build it with the system's",
            probing ? "refused" : "invalid", name,
            file ? file : "an unknown file");
    }
}

static void check_malloc(const char *expected, bool probing)
{
    const char *library = expected;
    bool is_any_linked = strcmp(expected, "linked") == 0;
    is_on_libc = is_any_linked || strcmp(expected, "libc") == 0;
    if (is_any_linked)
        library = file_at(dlsym(RTLD_NEXT, "malloc"));
    else if (is_on_libc)
        library = file_serving("__libc_start_main");
    const char *runtime = optional_file_serving("__cxa_throw");
    const char *file = file_serving("malloc");
    if (!library || !proof_same_file(file, library) ||
        !proof_same_file(file_serving("free"), library)) {
        refuse_malloc(file, library, runtime, probing);
        return;
    }
    mailbox_send("witness");
    if (probing && !is_any_linked)
        own_entries_announce(library);
    if (is_any_linked && getenv("GCBENCH_HOOKS"))
        own_entries_attach(library, getenv("GCBENCH_HOOKS"));
    own_entries_check(library);
    bool has_plain_new = check_operator_new(library, runtime);
    if (getenv("GCBENCH_COUNT_CALLS"))
        count_calls_start(has_plain_new);
    dlerror();
}

/* Soak and memory then start again, with the tracker for that collector. */
static bool lacks_its_tracker(const struct linked_collector *collector)
{
    const char *hooks = getenv("GCBENCH_HOOKS");
    return collector->listen && hooks && strstr(hooks, "/tracker.so") &&
           getenv("GCBENCH_MAY_RESTART");
}

static void check_runtime_flags(void)
{
    const char *name = getenv("GCBENCH_FLAGS_VARIABLE"),
               *flags = name ? getenv(name) : NULL,
               *ours = getenv("GCBENCH_FLAGS");
    if (name && ours && !(flags && strstr(flags, ours)))
        mailbox_send("fail\tstatus=invalid\tmessage=%s was replaced or unset "
                     "before %s started, so that one was not measured; let the "
                     "program inherit it, or add to it",
                     name, program_invocation_short_name);
}

static void check_collector(const struct linked_collector *collector,
                            bool is_expected, bool probing)
{
    any_function marker = collector->found;
    if (!marker && is_expected && probing)
        mailbox_send("fail\tstatus=refused\tmessage=%s is not linked to %s, "
                     "so %s does not apply to it; name the real program, or a "
                     "shell script that starts it",
                     program_invocation_short_name, collector->library,
                     collector->backend);
    if (!marker)
        return;
    mailbox_send("hello\tlinked_collector=%s", collector->backend);
    if (lacks_its_tracker(collector)) {
        mailbox_send("hello\tneeds_restart=1");
        _exit(1);
    }
    if (collector->listen)
        collector->listen();
    if (!is_expected)
        return;
    mailbox_send("fact\tlibrary=%s", file_serving(collector->marker));
    mailbox_send("witness");
    check_runtime_flags();
    if (collector->listen) {
        serving_collector = collector;
        own_mailbox->has_collector = true;
        collector->send_version(marker, mailbox_send);
    }
}

static void check_allocators(const char *expected, bool probing)
{
    const struct linked_collector *collector = linked_collectors();
    while (collector->backend && strcmp(collector->backend, expected) != 0)
        collector++;
    if (strcmp(expected, "itself") == 0)
        mailbox_send("witness");
    else if (!collector->backend)
        check_malloc(expected, probing);
    for (const struct linked_collector *each = linked_collectors();
         each->backend; each++)
        check_collector(each, each == collector, probing);
}

__attribute__((constructor)) static void report_at_start(void)
{
    int saved_errno = errno;
    const char *expected = getenv("GCBENCH_EXPECT");
    bool probing = getenv("GCBENCH_PROBE") != NULL;
    if (expected && mailbox_open()) {
        first_pid = getpid();
        settings_check();
        check_allocators(expected, probing);
        own_mailbox->served_starts++;
        exit_hooks_install();
        exec_hooks_install(file_at(&first_pid));
    }
    if (probing)
        _exit(0);
    errno = saved_errno;
}

/* By now the program has made whatever settings it makes itself. */
__attribute__((destructor)) static void report_at_exit(void)
{
    if (serving_collector && getpid() == first_pid)
        serving_collector->send_settings(mailbox_send);
}
