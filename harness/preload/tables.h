/* The tracker's tables, from inside the program. */
#ifndef GCBENCH_PRELOAD_TABLES_H
#define GCBENCH_PRELOAD_TABLES_H

#include "harness/base/tracking.h"

#pragma GCC visibility push(hidden)
extern struct tracking_anchor tracking_anchor;
#pragma GCC visibility pop

/* NULL before the first allocation, and if they could not be mapped. */
#define TABLES (tracking_anchor.tables)

/* Zeroed memory, past every library that replaces mmap; NULL if there is none.
 * No collector looks for pointers in it, as it would in static data. */
void *tables_map(size_t bytes);

#endif
