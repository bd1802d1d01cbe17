/* A shape lists the members of a struct under their JSON names. Reading,
 * writing, freeing, worker records and the JSON Schema all follow from it. */
#ifndef GCBENCH_MODEL_SHAPE_H
#define GCBENCH_MODEL_SHAPE_H

#include <jansson.h>

#include "harness/base/error.h"

/* In JSON: null, false and true. */
enum maybe { MAYBE_UNKNOWN, MAYBE_NO, MAYBE_YES };

enum field_type {
    FIELD_INT,     /* int64_t, not negative; UNKNOWN is null. */
    FIELD_REAL,    /* double; NaN and infinity are null. */
    FIELD_BOOL,    /* bool */
    FIELD_MAYBE,   /* enum maybe */
    FIELD_TEXT,    /* char *, owned */
    FIELD_ENUM,    /* An index into `names`; "" is never written. */
    FIELD_OBJECT,  /* json_t *, owned, of free form */
    FIELD_STRUCT,  /* A struct of `shape`, in place */
    FIELD_POINTER, /* An owned struct of `shape`, or NULL */
    FIELD_LIST,    /* An APPEND list of `shape`, and its size_t count */
};

enum field_presence {
    FIELD_OPTIONAL, /* Written only when known, or not empty. */
    FIELD_ALWAYS,   /* Always written, but a reader can do without it. */
    FIELD_REQUIRED, /* A file without it is refused. */
};

struct field {
    const char *name;
    enum field_type type;
    enum field_presence presence;
    size_t offset;
    const char *help;
    const struct shape *shape;
    size_t count_offset;
    const char *const *names;
};

struct shape {
    const char *name;
    size_t bytes;
    const struct field *fields; /* Up to one whose name is NULL. */
};

/* Makes every member unknown, and returns `item`. */
void *shape_init(const struct shape *shape, void *item);
void *shape_new(const struct shape *shape);

/* Frees what the members own, but not the item itself. */
void shape_release(const struct shape *shape, void *item);

json_t *shape_to_json(const struct shape *shape, const void *item);

/* Fills an initialised item, ignoring names that it does not know. An error
 * starts with the place, such as ".cases[2].status: ". */
bool shape_from_json(const struct shape *shape, void *item, json_t *json,
                     struct error *err);

/* Sets one scalar member from a worker's record. It refuses an unknown name,
 * and any value that shape_from_json would refuse. */
bool shape_set(const struct shape *shape, void *item, const char *name,
               const char *text, struct error *err);

/* Whether every required number and text is known, in its lists too. */
bool shape_check(const struct shape *shape, const void *item,
                 struct error *err);

/* A JSON string; if `text` is not UTF-8, its high bytes become '?'. */
json_t *shape_json_text(const char *text);

/* null for UNKNOWN. */
json_t *shape_json_count(int64_t count);

/* null for NaN and infinity. */
json_t *shape_json_real(double value);

/* APPEND for a list of shaped items. */
#define APPEND_SHAPED(shape, items, count)                                     \
    ((__typeof__(items))shape_init(&(shape), APPEND(items, count)))

#endif
