/* Shorthand for shape tables. Define ITEM as the struct being described; a
 * field is named after its member. */
#ifndef GCBENCH_MODEL_SHAPE_ROWS_H
#define GCBENCH_MODEL_SHAPE_ROWS_H

#include "harness/model/shape.h"

#define ROW(kind, need, member, text)                                          \
    .name = #member, .type = FIELD_##kind, .presence = FIELD_##need,           \
    .offset = offsetof(ITEM, member), .help = (text)

#define SCALAR(kind, need, member, text)                                       \
    {                                                                          \
        ROW(kind, need, member, text)                                          \
    }
#define CHOICE(need, member, choices, text)                                    \
    {                                                                          \
        ROW(ENUM, need, member, text), .names = (choices)                      \
    }
#define NESTED(kind, need, member, inner, text)                                \
    {                                                                          \
        ROW(kind, need, member, text), .shape = &(inner)                       \
    }
#define LIST(need, member, count, inner, text)                                 \
    {                                                                          \
        ROW(LIST, need, member, text), .shape = &(inner),                      \
                                       .count_offset = offsetof(ITEM, count)   \
    }

#define SHAPE(title, ...)                                                      \
    {                                                                          \
        title, sizeof(ITEM), (const struct field[])                            \
        {                                                                      \
            __VA_ARGS__,                                                       \
            {                                                                  \
                0                                                              \
            }                                                                  \
        }                                                                      \
    }

#endif
