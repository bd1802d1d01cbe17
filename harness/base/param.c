#include "harness/base/param.h"

#include <inttypes.h>

bool param_check(const struct param *param, uint64_t value, struct error *err)
{
    if (param->type == PARAM_SWITCH || param->type == PARAM_CHOICE ||
        (value >= param->min && value <= param->max))
        return true;
    return error_set(err, "%s is out of range; the limits are %s to %s",
                     param_show(param, value).text,
                     param_show(param, param->min).text,
                     param_show(param, param->max).text);
}

bool param_parse(const struct param *param, const char *text, uint64_t *value,
                 struct error *err)
{
    if (!*text)
        return error_set(err, "the value is empty; expected %s",
                         param_placeholder(param).text);
    bool parsed = false;
    switch (param->type) {
    case PARAM_TEXT:
        *value = 0;
        return true;
    case PARAM_COUNT:
        parsed = units_parse_count(text, value, err);
        break;
    case PARAM_BYTES:
        parsed = units_parse_bytes(text, value, err);
        break;
    case PARAM_TIME:
        parsed = units_parse_time(text, value, err);
        break;
    case PARAM_SWITCH:
        parsed = units_parse_switch(text, value, err);
        break;
    case PARAM_CHOICE:
        parsed = units_parse_choice(text, param->choices, value, err);
        break;
    }
    return parsed && param_check(param, *value, err);
}

struct brief param_show(const struct param *param, uint64_t value)
{
    switch (param->type) {
    case PARAM_BYTES:
        return units_exact_bytes(value);
    case PARAM_TIME:
        return units_exact_time(value);
    case PARAM_CHOICE:
        return brief_format("%s", param->choices[value]);
    default:
        return brief_format("%" PRIu64, value);
    }
}

struct brief param_placeholder(const struct param *param)
{
    static const char *const names[] = {[PARAM_COUNT] = "N",
                                        [PARAM_BYTES] = "SIZE",
                                        [PARAM_TIME] = "TIME",
                                        [PARAM_SWITCH] = "0|1",
                                        [PARAM_TEXT] = "TEXT"};
    if (param->type != PARAM_CHOICE)
        return brief_format("%s", names[param->type]);
    struct brief all = brief_format("%s", param->choices[0]);
    for (size_t i = 1; param->choices[i]; i++)
        all = brief_format("%s|%s", all.text, param->choices[i]);
    return all;
}
