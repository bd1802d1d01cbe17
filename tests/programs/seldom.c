/* Allocates for a while. In one run of twenty it then appends to a journal
 * whether any copy of it is alive. It prints "wrote 2" if so, else "wrote 1".
 *
 *     seldom JOURNAL */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "harness/base/common.h"

/* Copies have the same program and the same folder. */
static bool has_same(const char *process, const char *link)
{
    char path[64], own[4096] = "", other[4096] = "";
    snprintf(path, sizeof path, "/proc/self/%s", link);
    bool is_read = readlink(path, own, sizeof own - 1) > 0;
    snprintf(path, sizeof path, "%s/%s", process, link);
    return is_read && readlink(path, other, sizeof other - 1) > 0 &&
           strcmp(own, other) == 0;
}

static int count_copies(void)
{
    glob_t processes = {0};
    int copies = 0;
    glob("/proc/[0-9]*", 0, NULL, &processes);
    for (size_t i = 0; i < processes.gl_pathc; i++)
        copies += has_same(processes.gl_pathv[i], "exe") &&
                  has_same(processes.gl_pathv[i], "cwd");
    globfree(&processes);
    return copies;
}

static void work(void)
{
    for (int i = 0; i < 500000; i++)
        free(malloc(40));
}

int main(int argc, char **argv)
{
    unsigned chance = 0;
    if (argc != 2 || getrandom(&chance, sizeof chance, 0) < 0)
        return 2;
    work();
    bool writes = chance % 20 == 0;
    if (writes) {
        FILE *journal = fopen(argv[1], "a");
        if (!journal)
            return 1;
        fputs(count_copies() > 1 ? "in company\n" : "alone\n", journal);
        fclose(journal);
    }
    work();
    printf("wrote %d\n", 1 + writes);
    return 0;
}
