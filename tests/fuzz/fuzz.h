/* What libFuzzer calls, and what its targets share. */
#ifndef GCBENCH_TESTS_FUZZ_FUZZ_H
#define GCBENCH_TESTS_FUZZ_FUZZ_H

#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

static inline char *fuzz_text(const uint8_t *data, size_t bytes)
{
    return memcpy(memory_new(bytes + 1, 1), data, bytes);
}

#endif
