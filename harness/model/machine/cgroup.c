#include "harness/model/machine/cgroup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/sysfile.h"
#include "harness/base/text.h"

static bool has_controller(const char *list, const char *controller)
{
    struct words names = {0};
    words_split(&names, list, ",");
    bool found = false;
    for (size_t i = 0; i < names.count; i++)
        found |= text_equal(names.items[i], controller);
    words_free(&names);
    return found;
}

/* The folders of this process's groups, and of all above them. */
static struct words list_folders(const char *root, const char *controller)
{
    struct words folders = {0};
    char groups[4096], *path = text_format("%s/proc/self/cgroup", root);
    sysfile_read(path, groups, sizeof groups);
    free(path);
    for (char *rest = groups; rest;) {
        char *group = strsep(&rest, "\n");
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (!group ||
            (*controllers && !has_controller(controllers, controller)))
            continue;
        for (char *end = group + strlen(group); end;
             end = strrchr(group, '/')) {
            *end = '\0';
            if (!text_equal(group, "/"))
                words_add(&folders, "%s/sys/fs/cgroup%s%s%s", root,
                          *controllers ? "/" : "",
                          *controllers ? controller : "", group);
        }
    }
    return folders;
}

struct content {
    char text[512];
};

static struct content content_of(const char *folder, const char *file)
{
    struct content content;
    char *path = text_format("%s/%s", folder, file);
    sysfile_read(path, content.text, sizeof content.text);
    free(path);
    return content;
}

/* UNKNOWN for "max", for -1, and for a file that is absent. */
static int64_t number_in(const char *folder, const char *file)
{
    return sysfile_field_in(content_of(folder, file).text, "");
}

uint64_t cgroup_memory_limit_bytes(const char *root)
{
    struct words folders = list_folders(root, "memory");
    uint64_t least_bytes = UINT64_MAX;
    for (size_t i = 0; i < folders.count; i++) {
        uint64_t bytes = (uint64_t)number_in(folders.items[i], "memory.max");
        uint64_t old_style_bytes =
            (uint64_t)number_in(folders.items[i], "memory.limit_in_bytes");
        least_bytes = LESSER(least_bytes, LESSER(bytes, old_style_bytes));
    }
    words_free(&folders);
    return least_bytes;
}

static double quota_cpus(const char *folder)
{
    struct content max = content_of(folder, "cpu.max");
    char *rest;
    double quota_us = strtod(max.text, &rest), period_us = strtod(rest, NULL);
    if (!*max.text) {
        quota_us = (double)number_in(folder, "cpu.cfs_quota_us");
        period_us = (double)number_in(folder, "cpu.cfs_period_us");
    }
    return quota_us > 0 && period_us > 0 ? quota_us / period_us : NAN;
}

static int64_t throttled_ns(const char *folder)
{
    struct content stat = content_of(folder, "cpu.stat");
    int64_t us = sysfile_field_in(stat.text, "throttled_usec ");
    return us == UNKNOWN ? sysfile_field_in(stat.text, "throttled_time ")
                         : us * US_NS;
}

struct cgroup_quota cgroup_read_quota(const char *root)
{
    struct words folders = list_folders(root, "cpu");
    struct cgroup_quota quota = {NAN, 0};
    for (size_t i = 0; i < folders.count; i++) {
        double cpus = quota_cpus(folders.items[i]);
        int64_t held_ns = isnan(cpus) ? 0 : throttled_ns(folders.items[i]);
        quota.cpus = fmin(quota.cpus, cpus);
        quota.throttled_ns += GREATER(held_ns, 0);
    }
    words_free(&folders);
    return quota;
}
