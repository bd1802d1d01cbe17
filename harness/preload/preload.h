/* What the libraries that are preloaded into a user's program share. */
#ifndef GCBENCH_PRELOAD_PRELOAD_H
#define GCBENCH_PRELOAD_PRELOAD_H

#include "allocators/proof.h"
#include "harness/base/common.h"

/* Defines a function that takes the place of the C library's `symbol`. */
#define REPLACES(symbol) __asm__(symbol) __attribute__((visibility("default")))

#define THREAD_OWN _Thread_local __attribute__((tls_model("initial-exec")))

#define CALLER __builtin_return_address(0)

/* Declares a replacement, and opens its definition. */
#define HOOK(type, name, symbol, ...)                                          \
    type hooked_##name(__VA_ARGS__) REPLACES(symbol);                          \
    type hooked_##name(__VA_ARGS__)

/* The definition after this library's; NULL if there is none. */
static inline any_function preload_next(const char *symbol)
{
    return (union symbol){.address = dlsym(RTLD_NEXT, symbol)}.function;
}

/* How C++ spells size_t in a function's name. */
#if SIZE_MAX > UINT32_MAX
#define MANGLED_SIZE "m"
#else
#define MANGLED_SIZE "j"
#endif

#define OPERATOR_NEW "_Znw" MANGLED_SIZE
#define OPERATOR_NEW_ARRAY "_Zna" MANGLED_SIZE

#endif
