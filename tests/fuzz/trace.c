#include <unistd.h>

#include "harness/trace/trace_file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    char *text = fuzz_text(data, bytes);
    FILE *file = memory_checked(fmemopen(text, GREATER(bytes, 1), "r"));
    struct compiled_trace trace;
    struct error err;
    if (trace_compile(&trace, file, &err)) {
        if (trace.header.final_live_bytes > trace.header.peak_live_bytes ||
            (uint64_t)lseek(trace.fd, 0, SEEK_END) != trace.header.bytes)
            abort();
        close(trace.fd);
    }
    fclose(file);
    free(text);
    return 0;
}
