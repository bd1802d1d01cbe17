/*
 * C++'s new and delete. Every form has at most three arguments, each a size or
 * a pointer. A form that would have reached the allocator goes through the
 * hooks. Any other goes where it would have gone, and is seen if that calls
 * malloc.
 */
#include <stdlib.h>

#include "harness/preload/allocating.h"
#include "harness/preload/find_object.h"

#define OPERATOR_DELETE "_ZdlPv"
#define OPERATOR_DELETE_ARRAY "_ZdaPv"
#define NOTHROW "RKSt9nothrow_t"
#define ALIGNED "St11align_val_t"

typedef void *any_new(size_t bytes, size_t second, size_t third);
typedef void any_delete(void *block, size_t second, size_t third);

struct form {
    const char *symbol;
    any_function next; /* NULL if only a plug-in has brought the C++ library. */
    enum { UNKNOWN_ROUTE, THROUGH_HOOKS, TO_NEXT } route;
};

static bool is_runtimes(const void *code)
{
    return find_object_name(code) ==
           find_object_name(dlsym(RTLD_NEXT, "__cxa_throw"));
}

/* The C++ library builds its other forms on these. */
static bool has_replaced_forms(void)
{
    static const char *const symbols[] = {OPERATOR_NEW,
                                          OPERATOR_NEW_ARRAY,
                                          OPERATOR_DELETE,
                                          OPERATOR_DELETE_ARRAY,
                                          OPERATOR_NEW ALIGNED,
                                          OPERATOR_NEW_ARRAY ALIGNED,
                                          OPERATOR_DELETE ALIGNED,
                                          OPERATOR_DELETE_ARRAY ALIGNED};
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        const void *first = dlsym(RTLD_DEFAULT, symbols[i]),
                   *next = dlsym(RTLD_NEXT, symbols[i]);
        if (find_object_name(first) != find_object_name(symbols) ||
            (next && !hooks_is_allocators(next) && !is_runtimes(next)))
            return true;
    }
    return false;
}

static NOINLINE void choose_route(struct form *form)
{
    hooks_bind();
    union symbol next = {.address = dlsym(RTLD_NEXT, form->symbol)};
    bool is_plain = !next.address || hooks_is_allocators(next.address) ||
                    (is_runtimes(next.address) && !has_replaced_forms());
    dlerror();
    form->next = next.function;
    form->route = is_plain ? THROUGH_HOOKS : TO_NEXT;
}

static ALWAYS_INLINE bool goes_through_hooks(struct form *form)
{
    if (UNLIKELY(form->route == UNKNOWN_ROUTE))
        choose_route(form);
    return form->route == THROUGH_HOOKS;
}

/* Only the real one can call the handler, or throw, when memory has run out. */
static NOINLINE any_new *real_new(const struct form *form, const void *caller)
{
    if (form->next)
        return (any_new *)form->next;
    const char *plugin = find_object_name(caller);
    void *handle = plugin ? dlopen(plugin, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    union symbol real = {.address =
                             handle ? dlsym(handle, form->symbol) : NULL};
    if (!real.address ||
        find_object_name(real.address) == find_object_name(form))
        abort();
    return (any_new *)real.function;
}

#define HOOK_NEW(name, symbol, alignment)                                      \
    HOOK(void *, name, symbol, size_t bytes, size_t second, size_t third)      \
    {                                                                          \
        static struct form form = {symbol};                                    \
        void *block = goes_through_hooks(&form)                                \
                          ? hooks_allocate(bytes, alignment, CALLER)           \
                          : NULL;                                              \
        return block ? block : real_new(&form, CALLER)(bytes, second, third);  \
    }

#define HOOK_DELETE(name, symbol)                                              \
    HOOK(void, name, symbol, void *block, size_t second, size_t third)         \
    {                                                                          \
        static struct form form = {symbol};                                    \
        if (goes_through_hooks(&form))                                         \
            hooks_release(block);                                              \
        else                                                                   \
            ((any_delete *)form.next)(block, second, third);                   \
    }

#define HOOK_FORMS(name, new_symbol, delete_symbol)                            \
    HOOK_NEW(name##_new, new_symbol, 0)                                        \
    HOOK_NEW(name##_new_nothrow, new_symbol NOTHROW, 0)                        \
    HOOK_NEW(name##_new_aligned, new_symbol ALIGNED, second)                   \
    HOOK_NEW(name##_new_aligned_nothrow, new_symbol ALIGNED NOTHROW, second)   \
    HOOK_DELETE(name##_delete, delete_symbol)                                  \
    HOOK_DELETE(name##_delete_nothrow, delete_symbol NOTHROW)                  \
    HOOK_DELETE(name##_delete_sized, delete_symbol MANGLED_SIZE)               \
    HOOK_DELETE(name##_delete_aligned, delete_symbol ALIGNED)                  \
    HOOK_DELETE(name##_delete_aligned_nothrow, delete_symbol ALIGNED NOTHROW)  \
    HOOK_DELETE(name##_delete_sized_aligned, delete_symbol MANGLED_SIZE ALIGNED)

HOOK_FORMS(object, OPERATOR_NEW, OPERATOR_DELETE)
HOOK_FORMS(array, OPERATOR_NEW_ARRAY, OPERATOR_DELETE_ARRAY)
