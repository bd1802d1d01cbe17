#include "harness/process/fields.h"

#include <stdlib.h>
#include <string.h>

bool fields_have_room(size_t count, size_t most, struct error *err)
{
    return count < most ||
           error_set(err, "it sent more than %zu of these", most);
}

bool fields_next(char **rest, const char **name, const char **value)
{
    char *field = strsep(rest, "\t");
    if (!field)
        return false;
    *name = strsep(&field, "=");
    *value = field ? field : "";
    return true;
}

bool fields_fill(const struct shape *shape, void *item, char *fields,
                 struct error *err)
{
    const char *name, *value;
    while (fields_next(&fields, &name, &value))
        if (!shape_set(shape, item, name, value, err))
            return false;
    return true;
}

bool fields_take_figures(char *fields, int64_t *const *figures,
                         struct error *err)
{
    for (; *figures; figures++) {
        const char *name, *value;
        if (!fields_next(&fields, &name, &value))
            return error_set(err, "it has too few figures");
        **figures = LESSER(GREATER(strtoll(value, NULL, 10), 0), INT64_MAX / 4);
    }
    return true;
}
