#include "harness/process/resident.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/sysfile.h"
#include "harness/base/units.h"

int64_t resident_bytes(pid_t pid)
{
    char text[128];
    sysfile_read(brief_format("/proc/%d/statm", (int)pid).text, text,
                 sizeof text);
    return strtoll(text + strcspn(text, " "), NULL, 10) * sysconf(_SC_PAGESIZE);
}

int64_t resident_bytes_below(pid_t pid)
{
    int64_t sum_bytes = 0;
    DIR *threads = opendir(brief_format("/proc/%d/task", (int)pid).text);
    for (const struct dirent *thread; threads && (thread = readdir(threads));) {
        char children[8192], *at = children;
        if (*thread->d_name == '.' ||
            !sysfile_read(brief_format("/proc/%d/task/%s/children", (int)pid,
                                       thread->d_name)
                              .text,
                          children, sizeof children))
            continue;
        for (pid_t child; (child = (pid_t)strtol(at, &at, 10)) > 0;)
            sum_bytes += resident_bytes(child) + resident_bytes_below(child);
    }
    if (threads)
        closedir(threads);
    return sum_bytes;
}
