/* The program that gcbench check-malloc runs. With check=NAME it runs that one;
 * without, it lists them all. */
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/base/record.h"
#include "harness/checker/lists.h"

int main(int argc, char **argv)
{
    static const struct check *const lists[] = {block_checks, failure_checks,
                                                entry_checks, thread_checks,
                                                hardening_checks};
    static const char key[] = "check=";
    const char *asked = NULL;
    for (int i = 1; i < argc; i++)
        if (strncmp(argv[i], key, strlen(key)) == 0)
            asked = argv[i] + strlen(key);
    record_open(RECORD_FD);
    /* Crashes are expected, and must leave no core. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const struct check *check = lists[i]; check->name; check++) {
            if (!asked)
                record_add("%s\t%s\t%s",
                           lists[i] == hardening_checks ? "hardening"
                                                        : "contract",
                           check->name, check->rule);
            else if (strcmp(asked, check->name) == 0)
                check->run();
        }
    }
    record_add("returned");
    record_flush();
    _exit(0);
}
