#include "harness/trace/trace_line.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MOST_BLOCK_BYTES (UINT64_C(1) << 47)

static bool take_number(const char **at, int base, const char *what,
                        uint64_t *value, struct error *err)
{
    const char *start = *at + strspn(*at, " \t");
    char *end;
    errno = 0;
    *value = strtoull(start, &end, base);
    *at = end;
    bool well_begun = base == 16 ? strncasecmp(start, "0x", 2) == 0
                                 : isdigit((unsigned char)*start);
    return (well_begun && errno == 0 &&
            (!*end || *end == ':' || isspace((unsigned char)*end))) ||
           error_set(err, "expected %s, %s", what,
                     base == 16 ? "in hex with 0x" : "in decimal");
}

static bool take_fields(struct trace_line *line, const char *at,
                        struct error *err)
{
    uint64_t count = 1;
    if (!take_number(&at, 16, "a pointer", &line->address, err) ||
        (line->op == TRACE_CALLOC &&
         !take_number(&at, 10, "a count", &count, err)) ||
        (line->op == TRACE_MEMALIGN &&
         !take_number(&at, 10, "an alignment", &line->alignment, err)) ||
        (line->op == TRACE_REALLOC &&
         !take_number(&at, 16, "the old pointer", &line->old_address, err)) ||
        (line->op != TRACE_FREE &&
         !take_number(&at, 10, "a size", &line->bytes, err)))
        return false;
    /* A call that failed may have asked for anything. */
    bool too_large = __builtin_mul_overflow(line->bytes, count, &line->bytes) ||
                     line->bytes > MOST_BLOCK_BYTES ||
                     line->alignment > MOST_BLOCK_BYTES;
    return !too_large || !line->address ||
           error_set(err, "a block or an alignment is above the limit of 128 "
                          "TiB, which no process can map");
}

bool trace_line_parse(struct trace_line *line, const char *text,
                      struct error *err)
{
    static const char *const names[] = {
        [TRACE_MALLOC] = "malloc",     [TRACE_CALLOC] = "calloc",
        [TRACE_MEMALIGN] = "memalign", [TRACE_REALLOC] = "realloc",
        [TRACE_FREE] = "free",         "thread_done"};
    *line = (struct trace_line){0};
    if (!take_number(&text, 10, "a thread id", &line->thread, err) ||
        *text++ != ':')
        return error_set(
            err,
            "expected 'TID: OPERATION POINTER ...', as record_allocs writes");
    /* Taken for trailing fields, a second event would be lost in silence. */
    if (strchr(text, ':'))
        return error_set(err, "more than one event on a line; end each with LF "
                              "or CRLF");
    text += strspn(text, " \t");
    size_t length = strcspn(text, " \t\r\n");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strncasecmp(text, names[i], length) != 0 || names[i][length])
            continue;
        line->thread_done = i > TRACE_FREE;
        line->op = (enum trace_op)LESSER(i, TRACE_FREE);
        return line->thread_done || take_fields(line, text + length, err);
    }
    return error_set(
        err, "expected malloc, calloc, realloc, memalign, free or thread_done");
}
