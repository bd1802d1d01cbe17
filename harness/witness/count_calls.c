#include "harness/witness/count_calls.h"

#include <link.h>
#include <stdatomic.h>

#include "harness/base/record.h"
#include "harness/preload/preload.h"
#include "harness/witness/image.h"
#include "harness/witness/mailbox_send.h"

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

static struct counted_reference {
    any_function *slot;
    int function;
} references[MOST_REFERENCES];
static size_t reference_count;
static unsigned long long files_loaded;

static bool has_enough(void)
{
    return own_mailbox->malloc_calls >= MOST_COUNTED_CALLS;
}

static void count(size_t asked_bytes)
{
    struct mailbox *mailbox = own_mailbox;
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

static void claim(const struct reference *reference, void *unused)
{
    (void)unused;
    for (int i = 0; i < FUNCTION_COUNT && reference_count < MOST_REFERENCES;
         i++)
        if (real[i] && *reference->name == *names[i] &&
            strcmp(reference->name, names[i]) == 0 &&
            image_claim_reference(reference, real[i]))
            references[reference_count++] =
                (struct counted_reference){reference->slot, i};
}

static int read_loads(struct dl_phdr_info *info, size_t info_bytes, void *loads)
{
    (void)info_bytes;
    *(unsigned long long *)loads = info->dlpi_adds;
    return 1;
}

static unsigned long long count_loads(void)
{
    unsigned long long loads = 0;
    dl_iterate_phdr(read_loads, &loads);
    return loads;
}

void count_calls_start(bool with_operator_new)
{
    const any_function counters[FUNCTION_COUNT] = {
        (any_function)count_malloc,  (any_function)count_calloc,
        (any_function)count_realloc, (any_function)count_posix_memalign,
        (any_function)count_new,     (any_function)count_new_array};
    if (has_enough())
        return;
    for (int i = 0; i < (with_operator_new ? FUNCTION_COUNT : NEW); i++)
        real[i] = preload_next(names[i]);
    files_loaded = count_loads();
    image_visit_references(claim, NULL);
    for (size_t i = 0; i < reference_count; i++)
        *references[i].slot = counters[references[i].function];
}

void count_calls_stop(void)
{
    own_mailbox->malloc_calls = MOST_COUNTED_CALLS;
}

/* The calls of a file that was loaded later were not counted. */
__attribute__((destructor)) static void admit_gaps(void)
{
    if (files_loaded > 0 && count_loads() > files_loaded)
        count_calls_stop();
}
