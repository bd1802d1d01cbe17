#include "allocators/jvm/log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From an ending such as " 1.250ms"; UNKNOWN if it has none. */
static int64_t duration_ns(const char *text)
{
    const char *last = strrchr(text, ' ');
    char *unit;
    double ms = strtod(last ? last : text, &unit);
    return strcmp(unit, "ms") == 0 && ms >= 0 && ms < 1e9 ? llround(ms * MS_NS)
                                                          : UNKNOWN;
}

void jvm_read_log(const char *line, struct log_entry *entry)
{
    entry->is_out_of_memory =
        strstr(line, "java.lang.OutOfMemoryError") ||
        text_starts_with(line, "Too small ") ||
        text_starts_with(line, "GC triggered before VM init");
    if (*line != '[')
        return;
    char *text;
    int64_t at_ns = strtoll(line + 1, &text, 10);
    if (!text_starts_with(text, "ns] "))
        return;
    entry->at_ns = at_ns;
    text += strlen("ns] ");
    if (text_starts_with(text, "Allocation Stall") ||
        text_starts_with(text, "Relocation Stall"))
        entry->stall_ns = duration_ns(text);
    if (!text_starts_with(text, "GC("))
        return;
    entry->collection_id = strtoll(text + strlen("GC("), &text, 10);
    text += strspn(text, ") ");
    /* A generational ZGC names the generation first, as in "Y: ". */
    if (*text && text[1] == ':')
        text += strlen("Y:") + (text[2] == ' ');
    if (text_starts_with(text, "Pause ") && duration_ns(text) != UNKNOWN)
        entry->pauses_ns[entry->pause_count++] = duration_ns(text);
}
