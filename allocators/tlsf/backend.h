/* TLSF in a fixed arena. */
#ifndef GCBENCH_ALLOCATORS_TLSF_BACKEND_H
#define GCBENCH_ALLOCATORS_TLSF_BACKEND_H

#include "allocators/tlsf/tlsf.h"

#define ARENA_NAME "tlsf"
#define arena_init(memory, bytes) tlsf_init(memory, bytes)
#define arena_alloc(bytes) tlsf_alloc(bytes)
#define arena_free(block) tlsf_free(block)

#include "allocators/arena.h"

#endif
