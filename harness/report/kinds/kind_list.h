/* The kinds of result. */
#ifndef GCBENCH_REPORT_KINDS_KIND_LIST_H
#define GCBENCH_REPORT_KINDS_KIND_LIST_H

#include "harness/report/kind.h"

/* A result that no kind claims is shown as plain rounds. */
const struct result_kind *kind_of(const struct result *result);

#endif
