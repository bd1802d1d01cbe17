#include "harness/report/views/parts.h"

#include <stdlib.h>

#include "harness/base/units.h"

void view_parts_columns(struct table *table)
{
    table_columns(table, "RSS,Live,Rounding,Holes,Idle,Other");
}

void view_parts_cells(struct table *table, const struct memory_parts *parts)
{
    const int64_t bytes[] = {parts->rss_bytes,      parts->live_bytes,
                             parts->rounding_bytes, parts->holes_bytes,
                             parts->idle_bytes,     parts->other_bytes};
    for (size_t i = 0; i < COUNT_OF(bytes); i++)
        table_text(table, units_bytes((double)bytes[i]).text);
}

struct item {
    const char *title;
    int64_t bytes;
};

static int largest_first(const void *left, const void *right)
{
    return ORDER(((const struct item *)right)->bytes,
                 ((const struct item *)left)->bytes);
}

char *view_parts_of_other(const struct memory_parts *parts)
{
    enum { LEAST_SHARE_DIVISOR = 20 };
    struct item items[] = {{"code and files", parts->files_bytes},
                           {"static data", parts->data_bytes},
                           {"stacks", parts->stacks_bytes},
                           {"the program's own maps", parts->own_maps_bytes},
                           {"the allocator's tables", parts->tables_bytes},
                           {"memory of unseen origin", parts->unseen_bytes}};
    qsort(items, COUNT_OF(items), sizeof *items, largest_first);
    char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(items) &&
                       items[i].bytes > parts->rss_bytes / LEAST_SHARE_DIVISOR;
         i++)
        text_append(&text, ", ", "%s %s", items[i].title,
                    units_bytes((double)items[i].bytes).text);
    return text;
}
