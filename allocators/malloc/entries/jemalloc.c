/* jemalloc's own ways to allocate and free. */
#include "harness/preload/entry.h"

ENTRY(mallocx, ENTRY_ALLOCATES, .bytes = 1)
ENTRY(rallocx, ENTRY_RESIZES, .block = 1, .bytes = 2)
ENTRY(xallocx, ENTRY_RESIZES_IN_PLACE, .block = 1)
ENTRY(dallocx, ENTRY_FREES, .block = 1)
ENTRY(sdallocx, ENTRY_FREES, .block = 1)

EXPORT_ENTRIES
