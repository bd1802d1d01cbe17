#include "harness/witness/image.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#if UINTPTR_MAX > UINT32_MAX
#define SYMBOL_INDEX ELF64_R_SYM
#else
#define SYMBOL_INDEX ELF32_R_SYM
#endif

struct image {
    uintptr_t base, read_only_start, read_only_end;
    uintptr_t dynamic[DT_JMPREL + 1];
};

static struct image image_of(const struct dl_phdr_info *info)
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
static uintptr_t image_address(const struct image *image, int tag)
{
    return image->dynamic[tag] +
           (image->dynamic[tag] < image->base ? image->base : 0);
}

struct visit {
    reference_visitor *visitor;
    void *context;
};

static void visit_table(const struct image *image, int tag,
                        uintptr_t table_bytes, bool has_addends,
                        const struct visit *visit)
{
    const ElfW(Sym) *symbols = (const void *)image_address(image, DT_SYMTAB);
    const char *strings = (const char *)image_address(image, DT_STRTAB);
    size_t entry_bytes = has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
    for (uintptr_t at = 0; at < table_bytes; at += entry_bytes) {
        const ElfW(Rel) *entry = (const void *)(image_address(image, tag) + at);
        uintptr_t slot = image->base + entry->r_offset;
        if (SYMBOL_INDEX(entry->r_info) != 0)
            visit->visitor(
                &(struct reference){
                    strings + symbols[SYMBOL_INDEX(entry->r_info)].st_name,
                    (any_function *)slot, tag == DT_JMPREL,
                    slot >= image->read_only_start &&
                        slot < image->read_only_end},
                visit->context);
    }
}

static int visit_file(struct dl_phdr_info *info, size_t info_bytes, void *visit)
{
    (void)info_bytes;
    struct image image = image_of(info);
    visit_table(&image, DT_JMPREL, image.dynamic[DT_PLTRELSZ],
                image.dynamic[DT_PLTREL] == DT_RELA, visit);
    visit_table(&image, DT_RELA, image.dynamic[DT_RELASZ], true, visit);
    visit_table(&image, DT_REL, image.dynamic[DT_RELSZ], false, visit);
    return 0;
}

void image_visit_references(reference_visitor *visit, void *context)
{
    dl_iterate_phdr(visit_file, &(struct visit){visit, context});
}

/* For good, since the program may later forbid mprotect. */
bool image_claim_reference(const struct reference *reference,
                           any_function function)
{
    if (!reference->is_jump &&
        !(reference->is_read_only && *reference->slot == function))
        return false;
    uintptr_t page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((uintptr_t)reference->slot & ~(page_bytes - 1));
    return !reference->is_read_only ||
           mprotect(page, page_bytes, PROT_READ | PROT_WRITE) == 0;
}

/* The program comes first, so this always ends the walk. */
static int find_stub(struct dl_phdr_info *info, size_t info_bytes, void *stub)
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
        const ElfW(Sym) *symbol = &symbols[SYMBOL_INDEX(entry->r_info)];
        if (symbol->st_shndx == SHN_UNDEF && symbol->st_value != 0 &&
            image.base + symbol->st_value == (uintptr_t)stub)
            return 1;
    }
    return -1;
}

bool image_is_program_stub(const void *address)
{
    return dl_iterate_phdr(find_stub, (void *)address) > 0;
}
