#include "harness/process/resident.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/sysfile.h"
#include "harness/base/units.h"

int64_t resident_bytes(pid_t pid)
{
    int64_t bytes = sysfile_resident_bytes(
        brief_format("/proc/%d/status", (int)pid).text, "VmRSS:");
    return GREATER(bytes, 0);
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
