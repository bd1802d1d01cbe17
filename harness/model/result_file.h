/* Reads saved results. */
#ifndef GCBENCH_MODEL_RESULT_FILE_H
#define GCBENCH_MODEL_RESULT_FILE_H

#include "harness/base/text.h"
#include "harness/model/result.h"

#define RESULT_MAX_BYTES GIB

/* Both initialise `result`, which the caller releases even after a failure.
 * An error names the file, as `name`, and the place in it. */
bool result_load(struct result *result, const char *path, struct error *err);
bool result_parse(struct result *result, const char *name, const char *text,
                  size_t bytes, struct error *err);

/* Gathers the cases of several files in an initialised result, each marked
 * with its source. The seed is kept only if all share it; modes that differ
 * become avgt, whose score means the same in all of them. If any stopped at a
 * precision, the intervals of all are widened for it. */
bool result_load_several(struct result *whole, const struct words *paths,
                         struct error *err);

#endif
