#include "harness/model/machine/machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "harness/base/sysfile.h"
#include "harness/base/text.h"
#include "harness/model/machine/board.h"
#include "harness/model/machine/cgroup.h"

struct path {
    char text[PATH_MAX];
};

static struct path under(const char *root, const char *folder, const char *file)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s%s%s", root, folder, file);
    return path;
}

static json_t *file_text(const char *root, const char *path)
{
    char text[256];
    return sysfile_read(under(root, path, "").text, text, sizeof text)
               ? shape_json_text(text_trim(text))
               : json_null();
}

/* The text between `before` and any of `enders`, in a file's first pages. */
static json_t *file_part(const char *root, const char *path, const char *before,
                         const char *enders)
{
    char text[8192];
    sysfile_read(under(root, path, "").text, text, sizeof text);
    char *start = strstr(text, before);
    if (!start)
        return json_null();
    start += strlen(before);
    start += strspn(start, " \t:\"");
    start[strcspn(start, enders)] = '\0';
    return shape_json_text(start);
}

uint64_t machine_available_bytes(const char *root)
{
    struct path meminfo = under(root, "/proc/meminfo", "");
    int64_t free_bytes = sysfile_field(meminfo.text, "MemAvailable:");
    if (free_bytes == UNKNOWN) /* Before Linux 3.14, as on older Android. */
        free_bytes = sysfile_field(meminfo.text, "MemTotal:");
    uint64_t address_bytes =
        sizeof(void *) == 4 ? 2560 * MIB : MAX_EXACT_INTEGER;
    uint64_t least_bytes = LESSER((uint64_t)free_bytes, address_bytes);

    uint64_t limit_bytes = cgroup_memory_limit_bytes(root);
    return LESSER(least_bytes, limit_bytes);
}

int64_t machine_busy_ns(const char *root)
{
    enum { IDLE = 3, IO_WAIT = 4, COLUMNS = 8 };
    char text[256];
    if (!sysfile_read(under(root, "/proc/stat", "").text, text, sizeof text) ||
        !text_starts_with(text, "cpu "))
        return UNKNOWN;
    int64_t ticks = 0;
    char *at = text + strlen("cpu ");
    for (int column = 0; column < COLUMNS; column++) {
        int64_t value = strtoll(at, &at, 10);
        ticks += column == IDLE || column == IO_WAIT ? 0 : value;
    }
    return ticks * (SECOND_NS / sysconf(_SC_CLK_TCK));
}

int machine_usable_cpus(void)
{
    cpu_set_t cpus[CPU_SETS];
    return sched_getaffinity(0, sizeof cpus, cpus) == 0
               ? CPU_COUNT_S(sizeof cpus, cpus)
               : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

json_t *machine_describe(const char *root)
{
    struct utsname system = {0};
    uname(&system);
    json_t *machine = json_object();
    json_object_set_new(machine, "board", board_name(root));
    json_object_set_new(machine, "cores", board_cores(root));
    json_object_set_new(machine, "cpu",
                        file_part(root, "/proc/cpuinfo", "model name", "\n"));
    json_object_set_new(machine, "architecture",
                        shape_json_text(system.machine));
    json_object_set_new(machine, "cpus", json_integer(machine_usable_cpus()));
    json_object_set_new(
        machine, "memory_bytes",
        shape_json_count(
            sysfile_field(under(root, "/proc/meminfo", "").text, "MemTotal:")));
    json_object_set_new(
        machine, "available_bytes",
        json_integer((json_int_t)machine_available_bytes(root)));
    double quota_cpus = cgroup_read_quota(root).cpus;
    if (!isnan(quota_cpus))
        json_object_set_new(machine, "quota_cpus", json_real(quota_cpus));
    json_object_set_new(machine, "page_bytes",
                        json_integer(sysconf(_SC_PAGESIZE)));
    json_object_set_new(machine, "huge_pages",
                        file_part(root,
                                  "/sys/kernel/mm/transparent_hugepage/enabled",
                                  "[", "]"));
    json_object_set_new(
        machine, "governor",
        file_text(root,
                  "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"));
    json_object_set_new(
        machine, "os",
        file_part(root, "/etc/os-release", "PRETTY_NAME=", "\"\n"));
    json_object_set_new(machine, "kernel", shape_json_text(system.release));
    return machine;
}

json_t *machine_describe_build(void)
{
#ifdef __clang__
    const char *compiler = "clang " __clang_version__;
#else
    const char *compiler = "gcc " __VERSION__;
#endif
    char *name = text_copy(compiler);
    json_t *build = json_pack("{ss ss ss si}", "version", GCBENCH_VERSION,
                              "compiler", text_trim(name), "flags", BUILD_FLAGS,
                              "pointer_bits", (int)(8 * sizeof(void *)));
    free(name);
    return build;
}
