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
    SCALAR(INT, OPTIONAL, collector_bytes,
           "of idle: free space and garbage in a collector's heap"),
    SCALAR(INT, REQUIRED, lazy_free_bytes, "of RSS: given up with MADV_FREE"),
    SCALAR(INT, REQUIRED, huge_bytes, "of RSS: in huge pages"),
    SCALAR(INT, REQUIRED, swap_bytes, "swapped out, and so in no part"),
    SCALAR(INT, REQUIRED, peak_address_bytes,
           "the most address space that any one process has had"));
#undef ITEM

const char *const part_names[] = {"live", "rounding", "holes",
                                  "idle", "other",    NULL};

int64_t part_bytes(const struct memory_parts *parts, enum part part)
{
    return (const int64_t[]){parts->live_bytes, parts->rounding_bytes,
                             parts->holes_bytes, parts->idle_bytes,
                             parts->other_bytes}[part];
}

enum part parts_largest(const struct memory_parts *parts)
{
    enum part largest = PART_LIVE;
    for (enum part part = PART_LIVE; part < PART_COUNT; part++)
        if (part_bytes(parts, part) > part_bytes(parts, largest))
            largest = part;
    return largest;
}

int64_t parts_add_reachable(struct memory_parts *parts, int64_t bytes)
{
    bytes = GREATER(LESSER(bytes, GREATER(parts->collector_bytes, 0)),
                    -parts->live_bytes);
    parts->live_bytes += bytes;
    parts->idle_bytes -= bytes;
    parts->collector_bytes -= bytes;
    return bytes;
}

#define ITEM struct culprit
const struct shape culprit_shape = SHAPE(
    "culprit",
    SCALAR(TEXT, REQUIRED, function,
           "that allocates; or MODULE+0xOFFSET if it has no name"),
    SCALAR(TEXT, OPTIONAL, location, "FILE:LINE"),
    SCALAR(TEXT, OPTIONAL, callers, "on its largest stack, innermost first"),
    SCALAR(INT, REQUIRED, held_bytes,
           "resident in its blocks and maps, estimated from samples"),
    SCALAR(INT, REQUIRED, pinned_bytes,
           "its share of the holes in the pages that its blocks lie on"));
#undef ITEM

#define ITEM struct breakdown
const struct shape breakdown_shape =
    SHAPE("breakdown",
          NESTED(STRUCT, REQUIRED, peak, parts_shape,
                 "the reading with the most RSS"),
          NESTED(STRUCT, REQUIRED, typical, parts_shape,
                 "the reading of median RSS over the run; for a server, once "
                 "RSS has settled after its load"),
          CHOICE(REQUIRED, cause, part_names, "the largest part of typical"),
          SCALAR(INT, OPTIONAL, doubtful_bytes,
                 "of typical live data: reachable at the last collection, but "
                 "no longer at the end"),
          LIST(ALWAYS, held_by, held_by_count, culprit_shape,
               "by held_bytes, the worst first"),
          LIST(ALWAYS, pinned_by, pinned_by_count, culprit_shape,
               "by pinned_bytes, the worst first"));
#undef ITEM

#define ITEM struct remedy
const struct shape remedy_shape = SHAPE(
    "remedy", SCALAR(TEXT, REQUIRED, spec, "for --alloc"),
    SCALAR(OBJECT, ALWAYS, environment, "the variables to set"),
    SCALAR(INT, REQUIRED, typical_rss_bytes,
           "the highest of its fresh forks, without the tracker"),
    SCALAR(INT, REQUIRED, today_rss_bytes, "the mean of today's, beside those"),
    SCALAR(REAL, ALWAYS, time_ratio,
           "over today's; null if it cannot be known"),
    SCALAR(REAL, ALWAYS, low, "of that ratio's interval"),
    SCALAR(REAL, ALWAYS, high, "of that ratio's interval"),
    SCALAR(REAL, OPTIONAL, cpu_ratio, "its CPU time over today's"),
    SCALAR(INT, OPTIONAL, peak_rss_bytes, "the highest of its fresh forks"),
    SCALAR(INT, OPTIONAL, today_peak_rss_bytes, "and of today's"),
    SCALAR(INT, OPTIONAL, cpus, "that those forks could use"));
#undef ITEM
