/*
 * Cases that do the same work must give the same checksum. This decides who is
 * at fault when they do not.
 */
#ifndef GCBENCH_RUN_CHECKS_CHECKSUMS_H
#define GCBENCH_RUN_CHECKS_CHECKSUMS_H

#include "harness/model/result.h"

/* The checksum that case `index` should have, or NULL; the caller frees it. */
typedef char *checksum_referee(void *context, size_t index);

/* Makes each case invalid that disagrees with the referee or, failing that,
 * with most libraries. If nothing decides, all that are in dispute are invalid.
 */
void checksums_settle(struct result *result, checksum_referee *referee,
                      void *context);

#endif
