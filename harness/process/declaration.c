#include "harness/process/declaration.h"

#include "harness/model/shape_rows.h"

/* In the order of enum param_type. */
static const char *const type_names[] = {"count",  "size", "time", "switch",
                                         "choice", "text", NULL};

#define ITEM struct declared_key
const struct shape declared_key_shape =
    SHAPE("key", SCALAR(TEXT, REQUIRED, name, "in a SPEC"),
          CHOICE(OPTIONAL, type, type_names, "of its value"),
          SCALAR(INT, OPTIONAL, min, "the least value allowed"),
          SCALAR(INT, OPTIONAL, max, "and the most"),
          SCALAR(TEXT, OPTIONAL, help, "what it does"));
#undef ITEM

#define ITEM struct declared_tuning
const struct shape declared_tuning_shape =
    SHAPE("tuning", SCALAR(TEXT, REQUIRED, keys, "for tune to try"));
#undef ITEM

#define ITEM struct declaration
const struct shape declaration_shape =
    SHAPE("traits",
          SCALAR(BOOL, OPTIONAL, collects, "it reclaims what is unreachable"),
          SCALAR(BOOL, OPTIONAL, moves, "a block may change its address"),
          LIST(OPTIONAL, keys, key_count, declared_key_shape, "of its SPEC"),
          LIST(OPTIONAL, tunings, tuning_count, declared_tuning_shape,
               "alternatives"));
#undef ITEM
