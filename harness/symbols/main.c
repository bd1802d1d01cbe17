/*
 * Names the function that is to blame for each stack. It is a program of its
 * own, so that the driver needs no libdw.
 *
 *     in:  ADDRESS PATH <tab> ADDRESS PATH ...    innermost first
 *     out: FUNCTION <tab> FILE:LINE <tab> CALLERS
 */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/symbols/frames.h"

enum { CALLERS_SHOWN = 3 };

char *demangle(const char *symbol, char *buffer, size_t *bytes,
               int *status) __asm__("__cxa_demangle");

/* Code that allocates for others: C++'s and Rust's libraries, and the usual
 * wrappers of malloc. */
static bool is_plumbing(const struct frame *frame)
{
    static const char *const symbols[] = {
        "_ZNS[tabsiod]*", "_ZNKS[tabsiod]*", "_ZSt*",       "_ZN9__gnu_cxx*",
        "_Zn[wa]*",       "_ZN5alloc*",      "_ZN4core*",   "__rust_*",
        "__rdl_*",        "*[mMcC]alloc",    "*[rR]ealloc", "*alloc_usable",
        "*allocarray",    "*alloc0",         "*strdup",     "*strndup",
        "*memdup"};
    if (frame->location && text_starts_with(frame->location, "/usr/include/"))
        return true;
    for (size_t i = 0; frame->symbol && i < COUNT_OF(symbols); i++)
        if (fnmatch(symbols[i], frame->symbol, 0) == 0)
            return true;
    return false;
}

/* Without its parameters. The caller frees it. */
static char *readable_name(const struct frame *frame)
{
    if (!frame->symbol)
        return text_copy(frame->address);
    char *name = text_starts_with(frame->symbol, "_Z")
                     ? demangle(frame->symbol, NULL, NULL, &(int){0})
                     : NULL;
    if (!name)
        return text_copy(frame->symbol);

    int depth = 0;
    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            break;
        }
    }
    return name;
}

static void answer(const struct frames *frames)
{
    size_t first = 0;
    while (first < frames->count && is_plumbing(&frames->items[first]))
        first++;
    if (first == frames->count)
        first = 0;
    for (size_t i = first; i < frames->count && i <= first + CALLERS_SHOWN;
         i++) {
        const struct frame *frame = &frames->items[i];
        if (i > first && text_equal(frame[-1].symbol, "main"))
            break;
        char *name = text_blank_controls(readable_name(frame));
        if (i == first)
            printf("%s\t%s\t", name,
                   frame->location ? text_blank_controls(frame->location) : "");
        else
            printf("%s%s", i > first + 1 ? " < " : "", name);
        free(name);
    }
    putchar('\n');
}

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        struct frames frames = {0};
        line[strcspn(line, "\n")] = '\0';
        for (char *rest = line, *path; rest && *rest;) {
            uint64_t address = strtoull(strsep(&rest, "\t"), &path, 16);
            frames_add(&frames, path + (*path == ' '), address);
        }
        answer(&frames);
        frames_release(&frames);
    }
    free(line);
    return 0;
}
