/* Which dynamic loader starts a program. Nothing here allocates. */
#ifndef GCBENCH_BASE_LOADER_H
#define GCBENCH_BASE_LOADER_H

#include <link.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/common.h"

/* Gives the end of the loader's path, or "" for a static program. False for
 * what is no ELF file of this machine's. */
static inline bool loader_of(int fd, char *loader, size_t capacity)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phentsize != sizeof segment)
        return false;
    memset(loader, 0, capacity);
    for (size_t i = 0; i < header.e_phnum; i++) {
        if (pread(fd, &segment, sizeof segment,
                  (off_t)(header.e_phoff + i * sizeof segment)) !=
            sizeof segment)
            return false;
        size_t bytes = LESSER((size_t)segment.p_filesz, capacity - 1);
        if (segment.p_type == PT_INTERP)
            return pread(fd, loader, bytes,
                         (off_t)(segment.p_offset + segment.p_filesz - bytes)) >
                   0;
    }
    return true;
}

#endif
