/*
 * Names the code at an offset in a file, by its symbols and debug information.
 */
#ifndef GCBENCH_SYMBOLS_FRAMES_H
#define GCBENCH_SYMBOLS_FRAMES_H

#include "harness/base/common.h"

struct frame {
    char *symbol;   /* Still mangled; NULL if it has no name. */
    char *location; /* "FILE:LINE", or NULL. */
    char *address;  /* "MODULE+0xOFFSET", as addr2line takes the offset. */
};

struct frames {
    struct frame *items;
    size_t count;
};

/* Adds the function at a return address, after any that were inlined into it
 * there. */
void frames_add(struct frames *frames, const char *path,
                uint64_t return_address);

void frames_release(struct frames *frames);

#endif
