#include "harness/model/parts.h"

#include "harness/model/shape_rows.h"

#define ITEM struct memory_parts
const struct shape parts_shape = SHAPE(
    "parts",
    SCALAR(INT, REQUIRED, rss_bytes,
           "of all processes, with a shared page counted once"),
    SCALAR(INT, REQUIRED, live_bytes,
           "requested and not freed, so far as it is resident"),
    SCALAR(INT, REQUIRED, rounding_bytes,
           "what the allocator added to those blocks; from samples"),
    SCALAR(INT, REQUIRED, holes_bytes, "the rest of the pages that hold them"),
    SCALAR(INT, REQUIRED, idle_bytes, "pages of the heap that hold no block"),
    SCALAR(INT, REQUIRED, other_bytes, "the sum of the next six"),
    SCALAR(INT, REQUIRED, files_bytes, "code and mapped files, as on disk"),
    SCALAR(INT, REQUIRED, data_bytes,
           "static data, and changed pages of files"),
    SCALAR(INT, REQUIRED, stacks_bytes, "of all threads"),
    SCALAR(INT, REQUIRED, own_maps_bytes,
           "memory that the program mapped itself"),
    SCALAR(INT, REQUIRED, tables_bytes,
           "what the allocator mapped and put no block in"),
    SCALAR(INT, REQUIRED, unseen_bytes,
           "what came through no call that was seen"),
    SCALAR(INT, REQUIRED, lazy_free_bytes, "of RSS: given up with MADV_FREE"),
    SCALAR(INT, REQUIRED, huge_bytes, "of RSS: in huge pages"),
    SCALAR(INT, REQUIRED, swap_bytes, "swapped out, and so in no part"),
    SCALAR(INT, REQUIRED, peak_address_bytes,
           "the most address space that any one process has had"));
#undef ITEM
