#include "allocators/runtime.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

uint64_t runtime_default_heap_bytes(const struct runtime_request *request)
{
    enum { LIVE_MULTIPLE = 4 };
    uint64_t least_bytes = 32 * MIB;
    if (request->soaks)
        least_bytes = LESSER(512 * MIB, (uint64_t)request->available_bytes / 4);
    return (GREATER(LIVE_MULTIPLE * request->live_bytes, least_bytes) +
            2 * MIB - 1) /
           (2 * MIB) * (2 * MIB);
}

void runtime_add_options(struct words *flags, const struct words *settings)
{
    for (size_t i = 0; i < settings->count; i++)
        if (text_starts_with(settings->items[i], "option="))
            words_add(flags, "%s", settings->items[i] + strlen("option="));
}

bool runtime_check_options(const struct words *settings, struct error *err)
{
    struct words flags = {0};
    runtime_add_options(&flags, settings);
    bool ok = true;
    for (size_t i = 0; ok && i < flags.count; i++) {
        const char *flag = flags.items[i];
        if (*flag != '-')
            ok = error_set(err,
                           "option=%s is no flag; write its ':' as '\\:', as "
                           "in option=-XX\\:+Name",
                           flag);
        else if (text_starts_with(flag, "-Xmx") ||
                 strstr(flag, ":MaxHeapSize="))
            ok = error_set(err, "give the size of the heap as heap=, not as %s",
                           flag);
    }
    words_free(&flags);
    return ok;
}

struct log_entry runtime_read_line(const struct runtime_support *runtime,
                                   const char *line)
{
    struct log_entry entry = {.at_ns = UNKNOWN,
                              .collection_id = UNKNOWN,
                              .stall_ns = UNKNOWN,
                              .heap_bytes = UNKNOWN,
                              .heap_limit_bytes = UNKNOWN};
    runtime->read_log(line, &entry);
    return entry;
}

char *runtime_join_flags(const struct words *flags)
{
    char *line = NULL;
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i], *quote = !strpbrk(flag, " \t'\"")
                                                         ? ""
                                                     : strchr(flag, '"') ? "'"
                                                                         : "\"";
        text_append(&line, " ", "%s%s%s", quote, flag, quote);
    }
    return line;
}

char *runtime_home(const struct runtime_support *runtime,
                   const struct words *settings)
{
    char *program = runtime->program(settings),
         *path = strchr(program, '/') ? realpath(program, NULL) : NULL;
    char *home = path ? text_copy(dirname(dirname(path))) : NULL;
    free(program);
    free(path);
    return home;
}
