#include "allocators/art/log.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads a time such as "1.250ms", "83us" or "0", and moves past it. */
static int64_t read_time_ns(const char **text)
{
    static const struct {
        const char *name;
        int64_t ns;
    } units[] = {{"ns", 1}, {"us", US_NS}, {"ms", MS_NS}, {"s", SECOND_NS}};
    char *end;
    double number = strtod(*text, &end);
    *text = end;
    for (size_t i = 0; number >= 0 && number < 1e6 && i < COUNT_OF(units);
         i++) {
        if (text_starts_with(end, units[i].name)) {
            *text += strlen(units[i].name);
            return llround(number * (double)units[i].ns);
        }
    }
    return 0;
}

/* From "CAUSE [young|sticky|partial] NAME", which ends at `end`. */
static void read_collector(const char *text, const char *end,
                           struct log_entry *entry)
{
    static const char *const scopes[] = {"young ", "sticky ", "partial "};
    text += strcspn(text, " ") + 1;
    for (size_t i = 0; i < COUNT_OF(scopes); i++)
        if (text_starts_with(text, scopes[i]))
            text += strlen(scopes[i]);
    if (text < end)
        snprintf(entry->collector, sizeof entry->collector, "%.*s",
                 (int)(end - text), text);
}

/* "CAUSE NAME GC freed ..., paused TIME[,TIME]... total TIME" */
static void read_collection(const char *text, struct log_entry *entry)
{
    const char *freed = strstr(text, " GC freed "),
               *at = strstr(text, ", paused");
    if (!freed || !at)
        return;
    entry->ends_collection = true;
    read_collector(text, freed, entry);
    int64_t paused_ns = 0;
    at += strlen(", paused");
    while (entry->pause_count < COUNT_OF(entry->pauses_ns) && *at &&
           at[1] >= '0' && at[1] <= '9') {
        at++;
        entry->pauses_ns[entry->pause_count] = read_time_ns(&at);
        paused_ns += entry->pauses_ns[entry->pause_count++];
    }
    /* The thread that ran out of room does such a collection itself. */
    const char *total = strstr(at, " total ");
    if (total && text_starts_with(text, "Alloc ")) {
        total += strlen(" total ");
        int64_t total_ns = read_time_ns(&total);
        entry->stall_ns = GREATER(total_ns - paused_ns, 0);
    }
}

void art_read_log(const char *line, struct log_entry *entry)
{
    entry->is_out_of_memory =
        strstr(line, "java.lang.OutOfMemoryError") != NULL;
    const char *prefix_end = strstr(line, "] ");
    const char *text = prefix_end ? prefix_end + strlen("] ") : line;
    const char *wait = strstr(text, " for ");
    if (text_starts_with(text, "WaitForGcToComplete blocked Alloc ") && wait) {
        wait += strlen(" for ");
        entry->stall_ns = read_time_ns(&wait);
    }
    read_collection(text, entry);
}
