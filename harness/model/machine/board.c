#include "harness/model/machine/board.h"

#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "harness/base/sysfile.h"
#include "harness/base/text.h"

#define CPU_FOLDER "/sys/devices/system/cpu"

static json_t *text_in(const char *folder, const char *file)
{
    char text[256], *path = text_format("%s%s", folder, file);
    bool found = sysfile_read(path, text, sizeof text);
    free(path);
    return shape_json_text(found ? text_trim(text) : NULL);
}

static int64_t number_in(const char *folder, const char *file)
{
    char *path = text_format("%s%s", folder, file);
    int64_t number = sysfile_number(path);
    free(path);
    return number;
}

static glob_t find_all(const char *root, const char *pattern)
{
    glob_t found = {0};
    char *path = text_format("%s%s", root, pattern);
    glob(path, 0, NULL, &found);
    free(path);
    return found;
}

json_t *board_name(const char *root)
{
    json_t *name = text_in(root, "/sys/firmware/devicetree/base/model");
    return json_is_string(name)
               ? name
               : text_in(root, "/sys/class/dmi/id/product_name");
}

static struct brief core_name(unsigned long implementer, unsigned long part)
{
    enum { ARM_LIMITED = 0x41 };
    static const struct {
        unsigned part;
        const char *name;
    } cortex[] = {{0xc05, "A5"},  {0xc07, "A7"},  {0xc08, "A8"},
                  {0xc09, "A9"},  {0xc0f, "A15"}, {0xd03, "A53"},
                  {0xd04, "A35"}, {0xd05, "A55"}, {0xd07, "A57"},
                  {0xd08, "A72"}, {0xd09, "A73"}, {0xd0a, "A75"},
                  {0xd0b, "A76"}, {0xd0d, "A77"}, {0xd41, "A78"}};
    for (size_t i = 0; implementer == ARM_LIMITED && i < COUNT_OF(cortex); i++)
        if (cortex[i].part == part)
            return brief_format("Cortex-%s", cortex[i].name);
    return brief_format("part 0x%lx of implementer 0x%lx", part, implementer);
}

/* Maps CPU numbers to names, where cpuinfo has ARM's part numbers. */
static json_t *core_names(const char *root)
{
    json_t *names = json_object();
    char line[256], *path = text_format("%s/proc/cpuinfo", root);
    FILE *file = fopen(path, "re");
    free(path);
    unsigned long cpu = 0, implementer = 0;
    while (file && fgets(line, sizeof line, file)) {
        const char *colon = strchr(line, ':');
        unsigned long value = colon ? strtoul(colon + 1, NULL, 0) : 0;
        if (text_starts_with(line, "processor"))
            cpu = value;
        else if (text_starts_with(line, "CPU implementer"))
            implementer = value;
        else if (text_starts_with(line, "CPU part"))
            json_object_set_new(
                names, brief_format("%lu", cpu).text,
                json_string(core_name(implementer, value).text));
    }
    if (file)
        fclose(file);
    return names;
}

static void add_core(json_t *cores, json_t *kind, long cpu)
{
    size_t i;
    json_t *group;
    json_array_foreach (cores, i, group) {
        json_object_set(kind, "cpus", json_object_get(group, "cpus"));
        if (json_equal(kind, group)) {
            json_array_append_new(json_object_get(group, "cpus"),
                                  json_integer(cpu));
            json_decref(kind);
            return;
        }
    }
    json_object_set_new(kind, "cpus", json_pack("[I]", (json_int_t)cpu));
    json_array_append_new(cores, kind);
}

json_t *board_cores(const char *root)
{
    json_t *cores = json_array(), *names = core_names(root);
    glob_t cpus = find_all(root, CPU_FOLDER "/cpu[0-9]*");
    for (size_t i = 0; i < cpus.gl_pathc; i++) {
        const char *folder = cpus.gl_pathv[i],
                   *number = text_file_name(folder) + strlen("cpu");
        add_core(cores,
                 json_pack("{sO? so so so}", "name",
                           json_object_get(names, number), "max_khz",
                           shape_json_count(
                               number_in(folder, "/cpufreq/cpuinfo_max_freq")),
                           "capacity",
                           shape_json_count(number_in(folder, "/cpu_capacity")),
                           "governor",
                           text_in(folder, "/cpufreq/scaling_governor")),
                 strtol(number, NULL, 10));
    }
    globfree(&cpus);
    json_decref(names);
    return cores;
}

static int64_t highest(const char *root, const char *pattern)
{
    int64_t most = UNKNOWN;
    glob_t files = find_all(root, pattern);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        int64_t number = sysfile_number(files.gl_pathv[i]);
        most = GREATER(most, number);
    }
    globfree(&files);
    return most;
}

/* Fans are cooling devices too, but slow nothing down. */
static bool is_throttled(const char *root)
{
    bool throttled = false;
    glob_t devices = find_all(root, "/sys/class/thermal/cooling_device*");
    for (size_t i = 0; i < devices.gl_pathc; i++) {
        json_t *type = text_in(devices.gl_pathv[i], "/type");
        const char *name = json_is_string(type) ? json_string_value(type) : "";
        throttled |=
            (strstr(name, "cpufreq") || text_equal(name, "Processor")) &&
            number_in(devices.gl_pathv[i], "/cur_state") > 0;
        json_decref(type);
    }
    globfree(&devices);
    return throttled;
}

/* A Raspberry Pi's firmware slows the CPU behind the kernel's back. The low
 * four bits of its word say that it does so now; a mainline kernel has only an
 * alarm for low voltage. */
static bool firmware_throttles(const char *root)
{
    bool throttles = false;
    glob_t words =
        find_all(root, "/sys/devices/platform/soc*/*firmware*/get_throttled");
    for (size_t i = 0; i < words.gl_pathc; i++) {
        char hex[32];
        sysfile_read(words.gl_pathv[i], hex, sizeof hex);
        throttles |= (strtoul(hex, NULL, 16) & 0xf) != 0;
    }
    globfree(&words);
    return throttles ||
           highest(root, "/sys/devices/platform/soc*/*firmware*/"
                         "raspberrypi-hwmon/hwmon/*/in0_lcrit_alarm") > 0;
}

bool board_read_sensors(const char *root, struct sensor_reading *reading)
{
    reading->frequency_khz =
        highest(root, CPU_FOLDER "/cpu[0-9]*/cpufreq/scaling_cur_freq");
    reading->allowed_khz =
        highest(root, CPU_FOLDER "/cpu[0-9]*/cpufreq/scaling_max_freq");
    reading->millicelsius =
        highest(root, "/sys/class/thermal/thermal_zone*/temp");
    reading->throttled = is_throttled(root) || firmware_throttles(root);
    return reading->frequency_khz != UNKNOWN ||
           reading->millicelsius != UNKNOWN || reading->throttled;
}
