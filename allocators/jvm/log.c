#include "allocators/jvm/log.h"

#include <math.h>
#include <stdio.h>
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

/* From a size such as "64M"; UNKNOWN if it is none. */
static int64_t size_bytes(const char *text)
{
    static const char units[] = "BKMG";
    char *unit;
    int64_t count = strtoll(text, &unit, 10);
    const char *place = *unit ? strchr(units, *unit) : NULL;
    return place && count >= 0 && count < (1 << 30)
               ? count << 10 * (place - units)
               : UNKNOWN;
}

static void read_message(const char *line, struct log_entry *entry)
{
    bool names_error = strstr(line, "java.lang.OutOfMemoryError");
    entry->is_out_of_memory = names_error || strstr(line, "Too small ") ||
                              strstr(line, "GC triggered before VM init") ||
                              strstr(line, "K) is too low");
    entry->met_exhaustion = text_equal(line, JVM_EXHAUSTION);
    entry->lost_thread = names_error && strstr(line, "Exception in thread");
    entry->refuses_flags = strstr(line, "Unrecognized VM option") ||
                           strstr(line, "Unrecognized option: -X") ||
                           strstr(line, "GC not supported");
}

static void read_start(const char *text, struct log_entry *entry)
{
    static const char *const names[][2] = {{"Using Serial", "serial"},
                                           {"Using Parallel", "parallel"},
                                           {"Using G1", "g1"},
                                           {"Using The Z ", "z"},
                                           {"Using Shenandoah", "shenandoah"},
                                           {"Using Epsilon", "epsilon"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_starts_with(text, names[i][0]))
            snprintf(entry->collector, sizeof entry->collector, "%s",
                     names[i][1]);
    sscanf(text, "Version: %63s", entry->version);
    text += text_starts_with(text, "Heap ") ? strlen("Heap ") : 0;
    if (text_starts_with(text, "Max Capacity: "))
        entry->heap_limit_bytes = size_bytes(text + strlen("Max Capacity: "));
}

/* The JVM's own threads stall too, and that holds up none of the program's. */
static bool names_own_thread(const char *text)
{
    static const char *const names[] = {
        " CompilerThread",     "(Service Thread)", "(Notification Thread)",
        "(Reference Handler)", "(Finalizer)",      "(Common-Cleaner)",
        "(Signal Dispatcher)", "(VM Thread)"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strstr(text, names[i]))
            return true;
    return false;
}

void jvm_read_log(const char *line, struct log_entry *entry)
{
    read_message(line, entry);
    if (*line != '[')
        return;
    char *text;
    int64_t at_ns = strtoll(line + 1, &text, 10);
    if (!text_starts_with(text, "ns]"))
        return;
    entry->at_ns = at_ns;
    text += strlen("ns]");
    if (*text == '[')
        entry->process = strtoll(text + 1, &text, 10);
    text += strspn(text, " ]");
    read_start(text, entry);
    if ((text_starts_with(text, "Allocation Stall") ||
         text_starts_with(text, "Relocation Stall")) &&
        !names_own_thread(text))
        entry->stall_ns = duration_ns(text);
    if (!text_starts_with(text, "GC("))
        return;
    entry->collection_id = strtoll(text + strlen("GC("), &text, 10);
    text += strspn(text, ") ");
    /* A generational ZGC names the generation first, as in "Y: ". */
    if (*text && text[1] == ':')
        text += strlen("Y:") + (text[2] == ' ');
    /* As in "17M->10M(61M)". */
    if (strstr(text, "M("))
        entry->heap_bytes = size_bytes(strstr(text, "M(") + strlen("M("));
    if (text_starts_with(text, "Pause ") && duration_ns(text) != UNKNOWN)
        entry->pauses_ns[entry->pause_count++] = duration_ns(text);
}
