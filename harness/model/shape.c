#include "harness/model/shape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/base/units.h"

#define MEMBER(type) (*(type *)(void *)((char *)item + field->offset))
#define LIST_COUNT (*(size_t *)(void *)((char *)item + field->count_offset))

void *shape_init(const struct shape *shape, void *item)
{
    memset(item, 0, shape->bytes);
    for (const struct field *field = shape->fields; field->name; field++) {
        if (field->type == FIELD_INT)
            MEMBER(int64_t) = UNKNOWN;
        else if (field->type == FIELD_REAL)
            MEMBER(double) = NAN;
        else if (field->type == FIELD_STRUCT)
            shape_init(field->shape, &MEMBER(char));
    }
    return item;
}

void *shape_new(const struct shape *shape)
{
    return shape_init(shape, memory_new(1, shape->bytes));
}

void shape_release(const struct shape *shape, void *item)
{
    for (const struct field *field = shape->fields; field->name; field++) {
        if (field->type == FIELD_TEXT) {
            free(MEMBER(char *));
        } else if (field->type == FIELD_OBJECT) {
            json_decref(MEMBER(json_t *));
        } else if (field->type == FIELD_STRUCT) {
            shape_release(field->shape, &MEMBER(char));
        } else if (field->type == FIELD_POINTER || field->type == FIELD_LIST) {
            char *items = MEMBER(void *);
            size_t count =
                field->type == FIELD_LIST ? LIST_COUNT : items != NULL;
            for (size_t i = 0; i < count; i++)
                shape_release(field->shape, items + i * field->shape->bytes);
            free(items);
        }
    }
}

json_t *shape_json_text(const char *text)
{
    json_t *json = text ? json_string(text) : json_null();
    if (json || !text)
        return json;
    char *ascii = text_copy(text);
    for (char *at = ascii; *at; at++)
        if ((unsigned char)*at >= 0x80)
            *at = '?';
    json = json_string(ascii);
    free(ascii);
    return json;
}

json_t *shape_json_count(int64_t count)
{
    return count < 0 ? json_null() : json_integer(count);
}

json_t *shape_json_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *list_to_json(const struct field *field, const void *item)
{
    if (LIST_COUNT == 0 && field->presence == FIELD_OPTIONAL)
        return json_null();
    json_t *array = json_array();
    const char *items = MEMBER(void *);
    for (size_t i = 0; i < LIST_COUNT; i++)
        json_array_append_new(
            array,
            shape_to_json(field->shape, items + i * field->shape->bytes));
    return array;
}

static json_t *field_to_json(const struct field *field, const void *item)
{
    switch (field->type) {
    case FIELD_INT:
        return shape_json_count(MEMBER(int64_t));
    case FIELD_REAL:
        return shape_json_real(MEMBER(double));
    case FIELD_BOOL:
        return json_boolean(MEMBER(bool));
    case FIELD_MAYBE:
        return MEMBER(enum maybe) == MAYBE_UNKNOWN
                   ? json_null()
                   : json_boolean(MEMBER(enum maybe) == MAYBE_YES);
    case FIELD_TEXT:
        return shape_json_text(MEMBER(char *));
    case FIELD_ENUM: {
        const char *name = field->names[MEMBER(unsigned)];
        return *name ? json_string(name) : json_null();
    }
    case FIELD_OBJECT:
        if (MEMBER(json_t *))
            return json_incref(MEMBER(json_t *));
        return field->presence == FIELD_OPTIONAL ? json_null() : json_object();
    case FIELD_STRUCT:
        return shape_to_json(field->shape, &MEMBER(char));
    case FIELD_POINTER:
        return MEMBER(void *) ? shape_to_json(field->shape, MEMBER(void *))
                              : json_null();
    case FIELD_LIST:
        return list_to_json(field, item);
    }
    return json_null();
}

json_t *shape_to_json(const struct shape *shape, const void *item)
{
    json_t *object = memory_checked(json_object());
    for (const struct field *field = shape->fields; field->name; field++) {
        json_t *value = memory_checked(field_to_json(field, item));
        if (!json_is_null(value) || field->presence != FIELD_OPTIONAL)
            json_object_set_new_nocheck(object, field->name, value);
    }
    return object;
}

static bool list_from_json(const struct field *field, void *item, json_t *json,
                           struct error *err)
{
    if (!json_is_array(json))
        return error_set(err, ": expected an array");
    size_t bytes = field->shape->bytes;
    for (size_t i = 0; i < json_array_size(json); i++) {
        char *items = memory_grow(MEMBER(void *), LIST_COUNT++, bytes);
        MEMBER(void *) = items;
        if (!shape_from_json(field->shape,
                             shape_init(field->shape, items + i * bytes),
                             json_array_get(json, i), err))
            return error_prefix(err, "[%zu]", i);
    }
    return true;
}

static bool enum_from_text(const struct field *field, void *item,
                           const char *text, struct error *err)
{
    unsigned first = *field->names[0] ? 0 : 1;
    uint64_t index;
    if (!units_parse_choice(text, field->names + first, &index, err))
        return error_prefix(err, ": ");
    MEMBER(unsigned) = first + (unsigned)index;
    return true;
}

/* Tools that pass a file through floating point write 12 as 12.0. */
static bool read_whole_number(int64_t *number, json_t *json, struct error *err)
{
    double value = json_number_value(json);
    if (!json_is_number(json) || value != floor(value) || value < 0 ||
        value > (double)MAX_EXACT_INTEGER)
        return error_set(err, ": expected a whole number from 0 to 2^53 - 1");
    *number = (int64_t)value;
    return true;
}

static bool field_from_json(const struct field *field, void *item, json_t *json,
                            struct error *err)
{
    switch (field->type) {
    case FIELD_INT:
        return read_whole_number(&MEMBER(int64_t), json, err);
    case FIELD_REAL:
        MEMBER(double) = json_number_value(json);
        return json_is_number(json) || error_set(err, ": expected a number");
    case FIELD_BOOL:
    case FIELD_MAYBE:
        if (field->type == FIELD_BOOL)
            MEMBER(bool) = json_is_true(json);
        else
            MEMBER(enum maybe) = json_is_true(json) ? MAYBE_YES : MAYBE_NO;
        return json_is_boolean(json) ||
               error_set(err, ": expected true or false");
    case FIELD_TEXT:
    case FIELD_ENUM:
        if (!json_is_string(json))
            return error_set(err, ": expected a string");
        if (field->type == FIELD_ENUM)
            return enum_from_text(field, item, json_string_value(json), err);
        MEMBER(char *) = text_copy(json_string_value(json));
        return true;
    case FIELD_OBJECT:
        MEMBER(json_t *) = json_incref(json);
        return json_is_object(json) || error_set(err, ": expected an object");
    case FIELD_STRUCT:
        return shape_from_json(field->shape, &MEMBER(char), json, err);
    case FIELD_POINTER:
        MEMBER(void *) = shape_new(field->shape);
        return shape_from_json(field->shape, MEMBER(void *), json, err);
    case FIELD_LIST:
        return list_from_json(field, item, json, err);
    }
    return true;
}

bool shape_from_json(const struct shape *shape, void *item, json_t *json,
                     struct error *err)
{
    if (!json_is_object(json))
        return error_set(err, ": expected an object");
    for (const struct field *field = shape->fields; field->name; field++) {
        json_t *value = json_object_get(json, field->name);
        if (!value || json_is_null(value)) {
            if (field->presence == FIELD_REQUIRED)
                return error_set(err, ".%s: missing", field->name);
        } else if (!field_from_json(field, item, value, err)) {
            return error_prefix(err, ".%s", field->name);
        }
    }
    return true;
}

static bool int_from_text(const struct field *field, void *item,
                          const char *text, struct error *err)
{
    char *end;
    int64_t number = strtoll(text, &end, 10);
    if (end == text || *end || number < UNKNOWN ||
        number > (int64_t)MAX_EXACT_INTEGER)
        return error_set(
            err,
            ": expected a whole number from 0 to 2^53 - 1, or -1 for unknown");
    MEMBER(int64_t) = number;
    return true;
}

static bool field_from_text(const struct field *field, void *item,
                            const char *text, struct error *err)
{
    switch (field->type) {
    case FIELD_INT:
        return int_from_text(field, item, text, err);
    case FIELD_BOOL:
        MEMBER(bool) = strcmp(text, "1") == 0;
        return MEMBER(bool) || strcmp(text, "0") == 0 ||
               error_set(err, ": expected 0 or 1");
    case FIELD_MAYBE:
        MEMBER(enum maybe) = strcmp(text, "1") == 0 ? MAYBE_YES : MAYBE_NO;
        return true;
    case FIELD_ENUM:
        return enum_from_text(field, item, text, err);
    case FIELD_TEXT:
        text_replace(&MEMBER(char *), text);
        return true;
    default:
        return error_set(err, ": a record cannot set it");
    }
}

bool shape_set(const struct shape *shape, void *item, const char *name,
               const char *text, struct error *err)
{
    for (const struct field *field = shape->fields; field->name; field++)
        if (strcmp(field->name, name) == 0)
            return field_from_text(field, item, text, err) ||
                   error_prefix(err, "%s", name);
    return error_set(err, "%s: no such field", name);
}

static bool check_field(const struct field *field, const void *item,
                        struct error *err)
{
    if (field->type == FIELD_LIST) {
        const char *items = MEMBER(void *);
        for (size_t i = 0; i < LIST_COUNT; i++)
            if (!shape_check(field->shape, items + i * field->shape->bytes,
                             err))
                return error_prefix(err, "[%zu]", i);
    }
    bool is_missing = (field->type == FIELD_INT && MEMBER(int64_t) < 0) ||
                      (field->type == FIELD_TEXT && !MEMBER(char *));
    if (is_missing && field->presence == FIELD_REQUIRED)
        return error_set(err, ": missing");
    return true;
}

bool shape_check(const struct shape *shape, const void *item, struct error *err)
{
    for (const struct field *field = shape->fields; field->name; field++)
        if (!check_field(field, item, err))
            return error_prefix(err, ".%s", field->name);
    return true;
}
