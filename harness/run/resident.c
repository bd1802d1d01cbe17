#include "harness/run/resident.h"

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
