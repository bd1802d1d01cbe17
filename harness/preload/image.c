#include "harness/preload/image.h"

#include <string.h>
#include <unistd.h>

struct image image_of(const struct dl_phdr_info *info)
{
    struct image image = {info->dlpi_addr};
    uintptr_t page_mask = ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
    for (const ElfW(Phdr) *segment = info->dlpi_phdr;
         segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
        uintptr_t start = image.base + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO) {
            image.read_only_start = start & page_mask;
            image.read_only_end = (start + segment->p_memsz) & page_mask;
        }
        for (const ElfW(Dyn) *entry = (const void *)start;
             segment->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag > 0 && entry->d_tag <= DT_JMPREL)
                image.dynamic[entry->d_tag] = entry->d_un.d_ptr;
    }
    return image;
}

/* glibc has added the base to these already, and musl has not. */
uintptr_t image_address(const struct image *image, int tag)
{
    return image->dynamic[tag] +
           (image->dynamic[tag] < image->base ? image->base : 0);
}

/* A function that the program calls in a library: by its name, or by the
 * address of its stub. */
struct import {
    const char *name;
    const void *stub;
};

static bool is_import(const struct image *image, const ElfW(Sym) * symbol,
                      const struct import *wanted)
{
    if (symbol->st_shndx != SHN_UNDEF)
        return false;
    if (!wanted->name)
        return symbol->st_value != 0 &&
               image->base + symbol->st_value == (uintptr_t)wanted->stub;
    const char *strings = (const char *)image_address(image, DT_STRTAB);
    return ELF32_ST_BIND(symbol->st_info) != STB_WEAK &&
           strcmp(strings + symbol->st_name, wanted->name) == 0;
}

/* The program comes first, so this always ends the walk. */
static int find_import(struct dl_phdr_info *info, size_t info_bytes,
                       void *wanted)
{
    (void)info_bytes;
    struct image image = image_of(info);
    const ElfW(Sym) *symbols = (const void *)image_address(&image, DT_SYMTAB);
    size_t entry_bytes = image.dynamic[DT_PLTREL] == DT_RELA
                             ? sizeof(ElfW(Rela))
                             : sizeof(ElfW(Rel));
    for (uintptr_t at = 0; at < image.dynamic[DT_PLTRELSZ]; at += entry_bytes) {
        const ElfW(Rel) *entry =
            (const void *)(image_address(&image, DT_JMPREL) + at);
        if (is_import(&image, &symbols[SYMBOL_INDEX(entry->r_info)], wanted))
            return 1;
    }
    return -1;
}

bool image_is_program_stub(const void *address)
{
    return dl_iterate_phdr(find_import, &(struct import){.stub = address}) > 0;
}

bool image_program_needs(const char *function)
{
    return dl_iterate_phdr(find_import, &(struct import){.name = function}) > 0;
}
