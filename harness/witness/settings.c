#include "harness/witness/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/preload/preload.h"
#include "harness/witness/mailbox_send.h"

/* glibc's numbers for mallopt, and what its variables call the same things. */
static struct tunable {
    int option;
    const char *name;
    bool is_set;
} tunables[] = {{1, "mxfast"},          {-1, "trim_threshold"}, {-2, "top_pad"},
                {-3, "mmap_threshold"}, {-4, "mmap_max"},       {-6, "perturb"},
                {-7, "arena_test"},     {-8, "arena_max"}};

/* GCBENCH_SETTING_0, and so on, each repeat one "NAME=VALUE". */
void settings_check(void)
{
    for (int i = 0;; i++) {
        char name[128];
        snprintf(name, sizeof name, "GCBENCH_SETTING_%d", i);
        const char *wanted = getenv(name);
        if (!wanted)
            return;
        for (size_t j = 0; j < COUNT_OF(tunables); j++)
            tunables[j].is_set |= strcasestr(wanted, tunables[j].name) != NULL;
        int name_length = (int)strcspn(wanted, "=");
        snprintf(name, sizeof name, "%.*s", name_length, wanted);
        const char *found = getenv(name);
        if (!found || !wanted[name_length] ||
            strcmp(found, wanted + name_length + 1) != 0)
            mailbox_send("fail\tstatus=invalid\tmessage=%s was changed or "
                         "unset before %s started, so that setting was "
                         "not measured there; let the program inherit it",
                         name, program_invocation_short_name);
    }
}

HOOK(int, mallopt, "mallopt", int option, int value)
{
    for (size_t i = 0; i < COUNT_OF(tunables); i++)
        if (tunables[i].option == option && tunables[i].is_set)
            mailbox_send("fail\tstatus=invalid\tmessage=%s sets %s to %d "
                         "itself, with mallopt, so that setting was not "
                         "measured; leave it out",
                         program_invocation_short_name, tunables[i].name,
                         value);
    int (*next)(int, int) = (int (*)(int, int))preload_next("mallopt");
    return next ? next(option, value) : 0;
}
