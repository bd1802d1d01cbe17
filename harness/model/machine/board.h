/* What /sys and /proc say of a board's cores and how hot they run. `root` is
 * as in machine.h, and what cannot be read is null. */
#ifndef GCBENCH_MODEL_MACHINE_BOARD_H
#define GCBENCH_MODEL_MACHINE_BOARD_H

#include "harness/model/result.h"

/* Its name in the device tree or the firmware. */
json_t *board_name(const char *root);

/* One object for each kind of core, so that big and little stand apart. */
json_t *board_cores(const char *root);

/* The caller sets `at_ns`. Returns whether anything could be read. */
bool board_read_sensors(const char *root, struct sensor_reading *reading);

#endif
