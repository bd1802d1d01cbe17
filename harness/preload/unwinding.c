#include "harness/preload/unwinding.h"

#include <string.h>
#include <unwind.h>

#include "harness/preload/find_object.h"
#include "harness/preload/tables.h"

struct unwinding {
    struct tracking_stack *stack;
    size_t count;
    const char *own_name, *last_name;
};

static uint32_t digest_of(const char *name)
{
    uint32_t digest = 0;
    for (; *name; name++)
        digest = digest * 33 + (unsigned char)*name;
    return digest * 2 + 1;
}

/* By its name, since another file may later be loaded at the same address.
 * Returns 1 plus its index, or 0 if the list is full. */
static uint16_t module_of(const char *name, uintptr_t code)
{
    struct tracking_module *modules = TABLES->modules;
    uint32_t digest = digest_of(name), count = TABLES->head.module_count;
    for (uint32_t i = 0; i < LESSER(count, TRACKING_MOST_MODULES); i++)
        if (modules[i].digest == digest &&
            strncmp(modules[i].name, name, sizeof modules->name - 1) == 0)
            return (uint16_t)(i + 1);
    uint32_t index =
        count < TRACKING_MOST_MODULES ? TABLES->head.module_count++ : count;
    if (index >= TRACKING_MOST_MODULES)
        return 0;
    memcpy(modules[index].name, name, strnlen(name, sizeof modules->name - 1));
    modules[index].code = code;
    modules[index].digest = digest;
    return (uint16_t)(index + 1);
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context,
                                     void *untyped)
{
    struct unwinding *unwinding = untyped;
    struct tracking_stack *stack = unwinding->stack;
    uintptr_t address = (uintptr_t)_Unwind_GetIP(context);
    struct found_object found;
    if (find_object((void *)address, &found) != 0)
        return _URC_END_OF_STACK;
    const char *name = found.link_map->l_name;
    if (name == unwinding->own_name)
        return _URC_NO_REASON;
    size_t at = unwinding->count++;
    stack->addresses[at] = (uint32_t)(address - found.link_map->l_addr);
    stack->modules[at] = name == unwinding->last_name
                             ? stack->modules[at - 1]
                             : module_of(name, address);
    unwinding->last_name = name;
    return unwinding->count < TRACKING_FRAMES ? _URC_NO_REASON
                                              : _URC_END_OF_STACK;
}

void unwinding_take(struct tracking_stack *stack)
{
    *stack = (struct tracking_stack){{0}};
    _Unwind_Backtrace(
        add_frame,
        &(struct unwinding){stack, 0, find_object_name(&tracking_anchor)});
}
