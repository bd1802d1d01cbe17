#include "harness/base/units.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    char *text = fuzz_text(data, bytes);
    struct error err;
    uint64_t value, back;
    double real;
    if (units_parse_bytes(text, &value, &err) &&
        !(units_parse_bytes(units_exact_bytes(value).text, &back, &err) &&
          back == value))
        abort();
    if (units_parse_time(text, &value, &err) &&
        !(units_parse_time(units_exact_time(value).text, &back, &err) &&
          back == value))
        abort();
    units_parse_count(text, &value, &err);
    if (units_parse_real(text, "%", &real, &err))
        units_number(real);
    free(text);
    return 0;
}
