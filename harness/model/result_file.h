/* Reads saved results. */
#ifndef GCBENCH_MODEL_RESULT_FILE_H
#define GCBENCH_MODEL_RESULT_FILE_H

#include "harness/model/result.h"

#define RESULT_MAX_BYTES GIB

/* Both initialise `result`, which the caller releases even after a failure.
 * An error names the file, as `name`, and the place in it. */
bool result_load(struct result *result, const char *path, struct error *err);
bool result_parse(struct result *result, const char *name, const char *text,
                  size_t bytes, struct error *err);

/* Moves the cases and warnings of `part`, read from `file`, into `whole`. */
void result_absorb(struct result *whole, struct result *part, const char *file);

#endif
