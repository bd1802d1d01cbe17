/* gcc's unwinder calls a function that glibc has had only since 2.35. This is
 * linked in for any other C library. */
#include "harness/preload/find_object.h"

static _Thread_local
    __attribute__((tls_model("initial-exec"))) struct link_map last_found;

static int look_in_file(struct dl_phdr_info *info, size_t info_bytes,
                        void *context)
{
    (void)info_bytes;
    struct found_object *found = context;
    bool holds_address = false;
    found->eh_frame = NULL;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD)
            holds_address |=
                (uintptr_t)found->map_start - start < segment->p_memsz;
        if (segment->p_type == PT_GNU_EH_FRAME)
            found->eh_frame = (void *)start;
    }
    last_found = (struct link_map){info->dlpi_addr, (char *)info->dlpi_name};
    found->link_map = &last_found;
    return holds_address;
}

int find_object(void *address, struct found_object *found)
{
    found->map_start = address;
    return dl_iterate_phdr(look_in_file, found) ? 0 : -1;
}
