#include "harness/symbols/frames.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

struct module {
    char *path;
    Dwfl_Module *handle; /* NULL if the file cannot be read. */
};

static Dwfl_Module *open_module(const char *path)
{
    static const Dwfl_Callbacks callbacks = {
        .find_debuginfo = dwfl_standard_find_debuginfo,
        .section_address = dwfl_offline_section_address};
    static struct module *modules;
    static size_t count;
    for (size_t i = 0; i < count; i++)
        if (text_equal(modules[i].path, path))
            return modules[i].handle;
    Dwfl *session = memory_checked(dwfl_begin(&callbacks));
    Dwfl_Module *handle = dwfl_report_elf(session, path, path, -1, 0, true);
    dwfl_report_end(session, NULL, NULL);
    *APPEND(modules, count) = (struct module){text_copy(path), handle};
    return handle;
}

static const char *name_of(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *mangled = dwarf_formstring(
        dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    return mangled ? mangled : dwarf_diename(function);
}

static char *where_called(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute),
                        &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute),
                        &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return NULL;
    const char *path = dwarf_filesrc(files, file, NULL, NULL);
    return path ? text_format("%s:%" PRIu64, path, (uint64_t)line) : NULL;
}

/* `frame` goes out as that of the function that holds them all. */
static void add_inlined(struct frames *frames, Dwfl_Module *module,
                        Dwarf_Addr address, struct frame *frame)
{
    Dwarf_Addr bias;
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, &bias),
              *innermost = NULL, *scopes = NULL;
    int count = 0;
    /* The first call follows an inlined function to where it was declared, and
     * the second to where it was called. */
    if (unit && dwarf_getscopes(unit, address - bias, &innermost) > 0)
        count = dwarf_getscopes_die(innermost, &scopes);
    for (int i = 0; i < count; i++) {
        if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        *APPEND(frames->items, frames->count) =
            (struct frame){text_copy(name_of(&scopes[i])), frame->location,
                           text_copy(frame->address)};
        frame->location = where_called(unit, &scopes[i]);
    }
    free(innermost);
    free(scopes);
}

void frames_add(struct frames *frames, const char *path,
                uint64_t return_address)
{
    Dwfl_Module *module = open_module(path);
    /* One back lies within the call, and so on its line. */
    Dwarf_Addr address = return_address - 1;
    struct frame frame = {.address =
                              text_format("%s+0x%" PRIx64, text_file_name(path),
                                          (uint64_t)address)};
    if (module) {
        GElf_Off into;
        GElf_Sym symbol;
        const char *name = dwfl_module_addrinfo(module, address, &into, &symbol,
                                                NULL, NULL, NULL);
        /* In a stripped file, the nearest symbol belongs to other code. */
        if (name && into < symbol.st_size)
            frame.symbol = text_format("%.*s", (int)strcspn(name, ".@"), name);
        int line = 0;
        Dwfl_Line *found = dwfl_module_getsrc(module, address);
        const char *file =
            found ? dwfl_lineinfo(found, NULL, &line, NULL, NULL, NULL) : NULL;
        if (file)
            frame.location = text_format("%s:%d", file, line);
        add_inlined(frames, module, address, &frame);
    }
    *APPEND(frames->items, frames->count) = frame;
}

void frames_release(struct frames *frames)
{
    for (size_t i = 0; i < frames->count; i++) {
        free(frames->items[i].symbol);
        free(frames->items[i].location);
        free(frames->items[i].address);
    }
    free(frames->items);
}
