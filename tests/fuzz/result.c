/* Whatever is accepted must also be reportable, in every format. */
#include <gsl/gsl_errno.h>

#include "harness/model/result_file.h"
#include "harness/report/formats/format_list.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    gsl_set_error_handler_off();
    struct result result;
    struct error err;
    if (result_parse(&result, "input", (const char *)data, bytes, &err)) {
        FILE *sink = memory_checked(fopen("/dev/null", "w"));
        for (size_t i = 0; format_list[i]; i++)
            report_write(sink, format_list[i], &result,
                         (struct report_style){.details = true});
        fclose(sink);
    }
    result_release(&result);
    return 0;
}
