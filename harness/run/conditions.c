#include "harness/run/conditions.h"

#include <sys/resource.h>

#include "harness/base/clock.h"
#include "harness/model/machine/board.h"
#include "harness/model/machine/cgroup.h"
#include "harness/model/machine/machine.h"
#include "harness/resolve/environment.h"
#include "harness/resolve/install.h"

static int64_t own_cpu_ns(void)
{
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    return clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) +
           ((int64_t)children.ru_utime.tv_sec + children.ru_stime.tv_sec) *
               SECOND_NS +
           ((int64_t)children.ru_utime.tv_usec + children.ru_stime.tv_usec) *
               US_NS;
}

void conditions_start(struct conditions *conditions, struct result *result,
                      const struct run_settings *settings)
{
    *conditions = (struct conditions){
        .watched = true,
        .sensor_interval_ns = SECOND_NS,
        .busy_at_start_ns = machine_busy_ns(""),
        .throttled_at_start_ns = cgroup_read_quota("").throttled_ns,
        .own_cpu_at_start_ns = own_cpu_ns(),
    };
    result->machine = machine_describe("");
    result->build = machine_describe_build();
    if (settings->pinned)
        json_object_set_new(result->machine, "cpus",
                            json_integer(CPU_COUNT(&settings->cpus)));
    json_object_set_new(result->machine, "pinned",
                        json_boolean(settings->pinned));
    /* A 32-bit guest of qemu hardly ever runs on real hardware. */
    bool is_qemu_guest =
        text_equal(json_string_value(json_object_get(result->machine, "board")),
                   "linux,dummy-virt");
    bool emulated =
        install_is_emulated() || (is_qemu_guest && sizeof(void *) == 4);
    if (is_qemu_guest && !emulated)
        result_warn(result, "qemu",
                    "this is a qemu guest; unless it runs under KVM, its times "
                    "are the emulator's");
    for (size_t i = 0; i < settings->wrapper.count; i++)
        emulated |= text_starts_with(text_file_name(settings->wrapper.items[i]),
                                     "qemu-");
    json_object_set_new(result->machine, "emulated", json_boolean(emulated));
    if (emulated)
        result_warn(result, "emulated",
                    "this run was emulated, so it shows only that the "
                    "workloads run; measure on a real board");
    environment_warn_ignored(result);
    if (settings->wrapper.count > 0)
        result_warn(result, "wrapper",
                    "workers ran under %s, whose cost is in these figures; "
                    "measure without --wrapper before you quote them",
                    settings->wrapper.items[0]);
}

void conditions_sample(struct conditions *conditions, struct result *result,
                       int64_t elapsed_ns)
{
    enum { MAX_READINGS = 256 };
    struct sensor_reading reading = {.at_ns = elapsed_ns};
    if (!conditions->watched || reading.at_ns < conditions->next_sensors_ns)
        return;
    if (!board_read_sensors("", &reading)) {
        conditions->next_sensors_ns = INT64_MAX;
        return;
    }
    if (result->sensor_count == MAX_READINGS) {
        result->sensor_count /= 2;
        conditions->sensor_interval_ns *= 2;
        for (size_t i = 0; i < result->sensor_count; i++) {
            bool throttled = result->sensors[2 * i + 1].throttled;
            result->sensors[i] = result->sensors[2 * i];
            result->sensors[i].throttled |= throttled;
        }
    }
    *APPEND(result->sensors, result->sensor_count) = reading;
    conditions->next_sensors_ns =
        reading.at_ns + conditions->sensor_interval_ns;
}

void conditions_finish(const struct conditions *conditions,
                       struct result *result)
{
    if (conditions->watched && json_object_get(result->machine, "quota_cpus")) {
        int64_t throttled_ns = cgroup_read_quota("").throttled_ns -
                               conditions->throttled_at_start_ns;
        json_object_set_new(result->machine, "quota_throttled_ns",
                            shape_json_count(throttled_ns));
    }
    /* The kernel counts in ticks, too coarse for a shorter run. */
    if (conditions->watched && conditions->busy_at_start_ns != UNKNOWN &&
        result->elapsed_ns >= SECOND_NS) {
        int64_t others_ns = machine_busy_ns("") - conditions->busy_at_start_ns -
                            (own_cpu_ns() - conditions->own_cpu_at_start_ns);
        json_object_set_new(result->machine, "other_load_cpus",
                            json_real((double)GREATER(others_ns, 0) /
                                      (double)result->elapsed_ns));
    }
}
