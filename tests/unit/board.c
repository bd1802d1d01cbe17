/* Boards are described from made-up /sys and /proc trees. */
#include "tests/unit/unit.h"

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/analysis/doubts.h"
#include "harness/base/sysfile.h"
#include "harness/model/machine/board.h"
#include "harness/model/machine/cgroup.h"
#include "harness/model/machine/machine.h"

static struct brief root;

static void put(const char *path, const char *text)
{
    char *full = text_format("%s%s", root.text, path);
    for (char *slash = full + strlen(root.text);
         (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(full, 0755);
    }
    FILE *file = memory_checked(fopen(full, "a"));
    fputs(text, file);
    fclose(file);
    free(full);
}

static void put_cpu(int cpu, const char *file, const char *text)
{
    put(brief_format("/sys/devices/system/cpu/cpu%d/%s", cpu, file).text, text);
}

static int make_root(void **state __attribute__((unused)))
{
    root = brief_format("/tmp/gcbench-board-XXXXXX");
    return !mkdtemp(root.text) || chmod(root.text, 0755) != 0;
}

static int remove_entry(const char *path,
                        const struct stat *info __attribute__((unused)),
                        int kind __attribute__((unused)),
                        struct FTW *place __attribute__((unused)))
{
    return remove(path);
}

static int remove_root(void **state __attribute__((unused)))
{
    return nftw(root.text, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void assert_json(json_t *json, const char *expected)
{
    char *text = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY);
    assert_string_equal(text, expected);
    free(text);
}

TEST(big_and_little_cores_stand_apart)
{
    put("/sys/firmware/devicetree/base/model", "Example Board 4");
    for (int cpu = 0; cpu < 3; cpu++) {
        put("/proc/cpuinfo", brief_format("processor\t: %d\nCPU implementer\t: "
                                          "0x41\nCPU part\t: 0xd0%d\n\n",
                                          cpu, cpu < 2 ? 3 : 8)
                                 .text);
        put_cpu(cpu, "cpufreq/cpuinfo_max_freq",
                cpu < 2 ? "1400000\n" : "1800000\n");
        put_cpu(cpu, "cpufreq/scaling_governor",
                cpu < 2 ? "performance\n" : "schedutil\n");
    }
    struct result result;
    result_init(&result, "run");
    result.machine = machine_describe(root.text);
    assert_json(json_object_get(result.machine, "board"),
                "\"Example Board 4\"");
    assert_json(json_object_get(result.machine, "cores"),
                "[{\"name\":\"Cortex-A53\",\"max_khz\":1400000,\"capacity\":"
                "null,\"governor\":\"performance\",\"cpus\":[0,1]},"
                "{\"name\":\"Cortex-A72\",\"max_khz\":1800000,\"capacity\":"
                "null,\"governor\":\"schedutil\",\"cpus\":[2]}]");
    doubts_add(&result, true);
    assert_int_equal(result.warning_count, 1);
    assert_string_equal(result.warnings->code, "mixed-cores");
    result_release(&result);
}

TEST(a_board_without_cpufreq_has_cores_but_no_sensors)
{
    put_cpu(0, "online", "1\n");
    json_t *cores = board_cores(root.text);
    assert_json(cores, "[{\"name\":null,\"max_khz\":null,\"capacity\":null,"
                       "\"governor\":null,\"cpus\":[0]}]");
    json_decref(cores);
    assert_false(board_read_sensors(root.text, &(struct sensor_reading){0}));
}

TEST(files_without_permission_are_unknown)
{
    enum { NOBODY = 65534 };
    put("/proc/meminfo", "MemTotal: 1024 kB\n");
    assert_int_equal(chmod(brief_format("%s/proc/meminfo", root.text).text, 0),
                     0);
    bool is_root = geteuid() == 0;
    assert_true(!is_root || seteuid(NOBODY) == 0);
    json_t *machine = machine_describe(root.text);
    assert_true(!is_root || seteuid(0) == 0);
    assert_json(json_object_get(machine, "memory_bytes"), "null");
    assert_json(json_object_get(machine, "board"), "null");
    json_decref(machine);
}

TEST(available_memory_heeds_a_cgroup_further_up)
{
    put("/proc/meminfo", "MemTotal: 900000 kB\nMemAvailable: 500000 kB\n");
    assert_int_equal(machine_available_bytes(root.text), 500000 * KIB);
    put("/proc/self/cgroup", "0::/a/b\n");
    put("/sys/fs/cgroup/a/b/memory.max", "max\n");
    put("/sys/fs/cgroup/a/memory.max", "67108864\n");
    assert_int_equal(machine_available_bytes(root.text), 64 * MIB);
}

TEST(throttling_is_warned_of_and_a_fan_is_not)
{
    put_cpu(0, "cpufreq/scaling_cur_freq", "600000\n");
    put("/sys/class/thermal/thermal_zone0/temp", "85000\n");
    for (int device = 0; device < 2; device++) {
        put(brief_format("/sys/class/thermal/cooling_device%d/type", device)
                .text,
            device ? "cpufreq-cpu0\n" : "pwm-fan\n");
        put(brief_format("/sys/class/thermal/cooling_device%d/cur_state",
                         device)
                .text,
            "2\n");
        struct result result;
        result_init(&result, "run");
        assert_true(board_read_sensors(
            root.text, APPEND(result.sensors, result.sensor_count)));
        assert_int_equal(result.sensors->millicelsius, 85000);
        doubts_add(&result, true);
        assert_int_equal(result.warning_count, device);
        result_release(&result);
    }
}

TEST(the_tightest_cpu_quota_is_recorded_and_its_throttling_warned_of)
{
    assert_true(isnan(cgroup_read_quota(root.text).cpus));
    put("/proc/self/cgroup", "0::/pod/job\n");
    put("/sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
    put("/sys/fs/cgroup/pod/cpu.max", "50000 100000\n");
    put("/sys/fs/cgroup/pod/cpu.stat", "nr_throttled 9\nthrottled_usec 700\n");
    assert_int_equal(cgroup_read_quota(root.text).throttled_ns, 700000);

    struct result result;
    result_init(&result, "run");
    result.machine = machine_describe(root.text);
    result.elapsed_ns = SECOND_NS;
    assert_json(json_object_get(result.machine, "quota_cpus"), "0.5");
    doubts_add(&result, true);
    assert_false(result_has_warning(&result, "cpu-quota"));
    json_object_set_new(result.machine, "quota_throttled_ns",
                        json_integer(SECOND_NS / 4));
    doubts_add(&result, true);
    assert_true(result_has_warning(&result, "cpu-quota"));
    result_release(&result);
}

TEST(a_quota_of_the_old_kind_is_read_too)
{
    put("/proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/job\n");
    put("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    put("/sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "150000\n");
    put("/sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
    put("/sys/fs/cgroup/cpu/job/cpu.stat", "throttled_time 42\n");
    assert_true(cgroup_read_quota(root.text).cpus == 1.5);
    assert_int_equal(cgroup_read_quota(root.text).throttled_ns, 42);
}

TEST(a_pi_is_throttled_only_while_its_firmware_says_so)
{
    const char *word = "/sys/devices/platform/soc/soc:firmware/get_throttled";
    struct sensor_reading reading;
    put(word, "5000");
    board_read_sensors(root.text, &reading);
    assert_false(reading.throttled);
    put(word, "5\n");
    board_read_sensors(root.text, &reading);
    assert_true(reading.throttled);
}

#define ON_TREE(test)                                                          \
    cmocka_unit_test_setup_teardown(test, make_root, remove_root)

TEST(reserved_huge_pages_count_as_resident)
{
    char path[] = "/tmp/gcbench-status-XXXXXX";
    int fd = mkstemp(path);
    dprintf(fd, "VmHWM:\t    3000 kB\nVmRSS:\t    2000 kB\nHugetlbPages:\t   "
                "40960 kB\n");
    close(fd);
    assert_int_equal(sysfile_resident_bytes(path, "VmHWM:"), 43960 * 1024);
    assert_int_equal(sysfile_resident_bytes(path, "VmRSS:"), 42960 * 1024);
    unlink(path);
}

RUN_TESTS(
    T(reserved_huge_pages_count_as_resident),
    ON_TREE(big_and_little_cores_stand_apart),
    ON_TREE(the_tightest_cpu_quota_is_recorded_and_its_throttling_warned_of),
    ON_TREE(a_quota_of_the_old_kind_is_read_too),
    ON_TREE(a_pi_is_throttled_only_while_its_firmware_says_so),
    ON_TREE(a_board_without_cpufreq_has_cores_but_no_sensors),
    ON_TREE(files_without_permission_are_unknown),
    ON_TREE(available_memory_heeds_a_cgroup_further_up),
    ON_TREE(throttling_is_warned_of_and_a_fan_is_not))
