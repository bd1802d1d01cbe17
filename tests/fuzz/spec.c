#include "harness/resolve/spec.h"
#include "harness/resolve/spec_list.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    char *text = fuzz_text(data, bytes);
    struct words specs = {0};
    spec_list_expand(&specs, text, 100);
    for (size_t i = 0; i < specs.count; i++) {
        struct spec spec;
        struct error err;
        spec_parse(&spec, specs.items[i], &err);
        spec_release(&spec);
    }
    words_free(&specs);
    free(text);
    return 0;
}
