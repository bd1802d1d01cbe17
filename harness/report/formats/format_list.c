#include "harness/report/formats/format_list.h"

#include <string.h>
#include <strings.h>

#include "harness/report/kinds/kind_list.h"

/* One line for each format. */
/* clang-format off */
#define FORMATS(X) \
    X(text) \
    X(classic) \
    X(json) \
    X(csv) \
    X(markdown) \
    X(html) \
    X(jmh) \
    X(gbench) \
    X(bencher) \
    X(svg) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const struct format format_##name;
#define ENTRY(name) &format_##name,

FORMATS(DECLARE)

const struct format *const format_list[] = {FORMATS(ENTRY) NULL};
const struct format *format_named(const char *name, struct error *err)
{
    const char *names[COUNT_OF(format_list)] = {NULL};
    for (size_t i = 0; format_list[i]; i++)
        names[i] = format_list[i]->name;
    uint64_t index;
    return units_parse_choice(name, names, &index, err) ? format_list[index]
                                                        : NULL;
}

const struct format *format_for_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && format_list[i]; i++)
        if (format_list[i]->extension &&
            strcasecmp(dot, format_list[i]->extension) == 0)
            return format_list[i];
    return NULL;
}

void report_write(FILE *out, const struct format *format,
                  const struct result *result, struct report_style style)
{
    struct analysis analysis;
    analysis_init(&analysis, result);
    struct report report = {result, kind_of(result), &analysis, style,
                            format->may_be_short};
    report.unit = report_score_unit(&report, TIME_UNIT_AUTO);
    format->write(out, &report);
    analysis_release(&analysis);
}
