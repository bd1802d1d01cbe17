/* The slots outside the heap that keep blocks alive. */
#ifndef GCBENCH_ALLOCATORS_COPYING_ROOTS_H
#define GCBENCH_ALLOCATORS_COPYING_ROOTS_H

#include "allocators/copying/layout.h"

/* Gives `heap` its empty stack of scoped roots. */
void roots_start(struct heap *heap);

void roots_visit(const struct heap *heap, void (*visit)(void **slot));

#endif
