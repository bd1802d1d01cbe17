/* What the loader knows of one loaded file. */
#ifndef GCBENCH_PRELOAD_IMAGE_H
#define GCBENCH_PRELOAD_IMAGE_H

#include <link.h>

#include "harness/base/common.h"

#if UINTPTR_MAX > UINT32_MAX
#define SYMBOL_INDEX ELF64_R_SYM
#else
#define SYMBOL_INDEX ELF32_R_SYM
#endif

struct image {
    uintptr_t base, read_only_start, read_only_end;
    uintptr_t dynamic[DT_JMPREL + 1];
};

struct image image_of(const struct dl_phdr_info *info);

/* Of the table that a dynamic tag names. */
uintptr_t image_address(const struct image *image, int tag);

/* A program that is no PIE has a stub for each function of a library whose
 * address it takes, and that stands for the function everywhere. */
bool image_is_program_stub(const void *address);

/* Whether the program itself calls it through its table of jumps. A weak
 * reference does not count, since the program can do without that function. */
bool image_program_needs(const char *function);

#endif
