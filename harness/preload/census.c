#include "harness/preload/census.h"

#include <link.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/record.h"
#include "harness/preload/image.h"
#include "harness/preload/preload.h"
#include "harness/preload/testimony.h"

enum {
    MALLOC,
    CALLOC,
    REALLOC,
    POSIX_MEMALIGN,
    NEW,
    NEW_ARRAY,
    FUNCTION_COUNT
};
enum { MOST_REFERENCES = 1024 };

static const char *const names[FUNCTION_COUNT] = {
    "malloc",         "calloc",     "realloc",
    "posix_memalign", OPERATOR_NEW, OPERATOR_NEW_ARRAY};
static any_function real[FUNCTION_COUNT];

static struct reference {
    any_function *slot;
    int function;
    bool is_read_only;
} references[MOST_REFERENCES];
static size_t reference_count;
static unsigned long long files_loaded;

static bool has_enough(void)
{
    return testimony_mailbox->malloc_calls >= CENSUS_ENOUGH_CALLS;
}

/* For good, since the program may forbid mprotect before the count is over. */
static bool make_writable(const struct reference *reference)
{
    uintptr_t page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((uintptr_t)reference->slot & ~(page_bytes - 1));
    return !reference->is_read_only ||
           mprotect(page, page_bytes, PROT_READ | PROT_WRITE) == 0;
}

static void count(size_t asked_bytes)
{
    struct mailbox *mailbox = testimony_mailbox;
    mailbox->malloc_calls++;
    if (mailbox->malloc_bytes < SIZE_MAX / 2)
        mailbox->malloc_bytes += LESSER(asked_bytes, (size_t)GIB);
    for (size_t i = 0; has_enough() && i < reference_count; i++)
        *references[i].slot = real[references[i].function];
}

static void *count_malloc(size_t size)
{
    count(size);
    return ((void *(*)(size_t))real[MALLOC])(size);
}

static void *count_calloc(size_t items, size_t size)
{
    count(items * size);
    return ((void *(*)(size_t, size_t))real[CALLOC])(items, size);
}

static void *count_realloc(void *block, size_t size)
{
    count(size);
    return ((void *(*)(void *, size_t))real[REALLOC])(block, size);
}

static int count_posix_memalign(void **block, size_t alignment, size_t size)
{
    count(size);
    return ((int (*)(void **, size_t, size_t))real[POSIX_MEMALIGN])(
        block, alignment, size);
}

static void *count_new(size_t size)
{
    count(size);
    return ((void *(*)(size_t))real[NEW])(size);
}

static void *count_new_array(size_t size)
{
    count(size);
    return ((void *(*)(size_t))real[NEW_ARRAY])(size);
}

/* Only calls that go through the table of jumps, or through a slot that is read
 * only by now. Any other slot is a variable that the program may change. */
static void find_references(const struct image *image, int tag,
                            uintptr_t table_bytes, bool has_addends)
{
    const ElfW(Sym) *symbols = (const void *)image_address(image, DT_SYMTAB);
    const char *strings = (const char *)image_address(image, DT_STRTAB);
    size_t entry_bytes = has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
    for (uintptr_t at = 0;
         at < table_bytes && reference_count < MOST_REFERENCES;
         at += entry_bytes) {
        const ElfW(Rel) *entry = (const void *)(image_address(image, tag) + at);
        if (SYMBOL_INDEX(entry->r_info) == 0)
            continue;
        uintptr_t slot = image->base + entry->r_offset;
        bool is_read_only =
            slot >= image->read_only_start && slot < image->read_only_end;
        const char *name =
            strings + symbols[SYMBOL_INDEX(entry->r_info)].st_name;
        for (int i = 0; i < FUNCTION_COUNT; i++) {
            if (!real[i] || *name != *names[i] || strcmp(name, names[i]) != 0)
                continue;
            struct reference found = {(any_function *)slot, i, is_read_only};
            if ((tag == DT_JMPREL ||
                 (is_read_only && *found.slot == real[i])) &&
                make_writable(&found))
                references[reference_count++] = found;
        }
    }
}

static int survey_file(struct dl_phdr_info *info, size_t info_bytes,
                       void *unused)
{
    (void)info_bytes;
    (void)unused;
    files_loaded = info->dlpi_adds;
    struct image image = image_of(info);
    find_references(&image, DT_JMPREL, image.dynamic[DT_PLTRELSZ],
                    image.dynamic[DT_PLTREL] == DT_RELA);
    find_references(&image, DT_RELA, image.dynamic[DT_RELASZ], true);
    find_references(&image, DT_REL, image.dynamic[DT_RELSZ], false);
    return 0;
}

void census_start(bool with_operator_new)
{
    const any_function counters[FUNCTION_COUNT] = {
        (any_function)count_malloc,  (any_function)count_calloc,
        (any_function)count_realloc, (any_function)count_posix_memalign,
        (any_function)count_new,     (any_function)count_new_array};
    if (has_enough())
        return;
    for (int i = 0; i < (with_operator_new ? FUNCTION_COUNT : NEW); i++)
        real[i] = preload_next(names[i]);
    dl_iterate_phdr(survey_file, NULL);
    for (size_t i = 0; i < reference_count; i++)
        *references[i].slot = counters[references[i].function];
}

void census_give_up(void)
{
    testimony_mailbox->malloc_calls = CENSUS_ENOUGH_CALLS;
}

static int has_loaded_more(struct dl_phdr_info *info, size_t info_bytes,
                           void *unused)
{
    (void)info_bytes;
    (void)unused;
    return info->dlpi_adds > files_loaded ? 1 : -1;
}

/* The calls of a file that was loaded later were not counted. */
__attribute__((destructor)) static void admit_gaps(void)
{
    if (files_loaded > 0 && dl_iterate_phdr(has_loaded_more, NULL) > 0)
        census_give_up();
}
