/* Mock mallocs sit on top of glibc's, and misbehave in one way each. */
#ifndef GCBENCH_TESTS_MOCKS_MOCK_H
#define GCBENCH_TESTS_MOCKS_MOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *libc_malloc(size_t bytes) __asm__("__libc_malloc");
void *libc_realloc(void *block, size_t bytes) __asm__("__libc_realloc");
void libc_free(void *block) __asm__("__libc_free");

/* True from the thousandth call on, by when the workload is under way. */
static inline bool mock_is_due(void)
{
    static atomic_uint calls;
    return ++calls >= 1000;
}

#define MOCK_PLAIN_FREE                                                        \
    void free(void *block)                                                     \
    {                                                                          \
        libc_free(block);                                                      \
    }

#endif
