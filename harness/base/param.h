/* A typed parameter is one table row. Flags, help, range checks and sweeps
 * all come from it. Every value is stored as a uint64_t. */
#ifndef GCBENCH_BASE_PARAM_H
#define GCBENCH_BASE_PARAM_H

#include <string.h>

#include "harness/base/units.h"

enum param_type {
    PARAM_COUNT,
    PARAM_BYTES,
    PARAM_TIME, /* Nanoseconds. */
    PARAM_SWITCH,
    PARAM_CHOICE, /* Index into `choices`. */
    PARAM_TEXT,   /* Only for a key of a SPEC, which keeps it as typed. */
};

/* As the worker protocol names them. */
static inline const char *param_type_name(enum param_type type)
{
    static const char *const names[] = {"count",  "size",   "time",
                                        "switch", "choice", "text"};
    return names[type];
}

/* A table ends with a row whose name is NULL. */
struct param {
    const char *name;
    enum param_type type;
    size_t offset;        /* Of the value in its configuration struct. */
    const char *fallback; /* The default, as a user would type it. */
    uint64_t min, max;    /* Inclusive; for counts, sizes and times. */
    const char *const *choices;
    const char *help;
    bool repeats; /* A key of a SPEC that may be given several times. */
};

static inline uint64_t param_get(const struct param *param, const void *config)
{
    uint64_t value;
    memcpy(&value, (const char *)config + param->offset, sizeof value);
    return value;
}

static inline void param_set(const struct param *param, void *config,
                             uint64_t value)
{
    memcpy((char *)config + param->offset, &value, sizeof value);
}

/* NULL if the table, which may itself be NULL, has no such row. */
static inline const struct param *param_find(const struct param *table,
                                             const char *name)
{
    for (; table && table->name; table++)
        if (strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

/* Parses `text` and checks its range. */
bool param_parse(const struct param *param, const char *text, uint64_t *value,
                 struct error *err);
bool param_check(const struct param *param, uint64_t value, struct error *err);

/* The inverse of param_parse. */
struct brief param_show(const struct param *param, uint64_t value);

/* What stands for the value in help, such as "SIZE". */
struct brief param_placeholder(const struct param *param);

#endif
