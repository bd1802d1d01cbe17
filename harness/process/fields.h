/* The fields of a record: NAME=VALUE, with tabs between them. */
#ifndef GCBENCH_PROCESS_FIELDS_H
#define GCBENCH_PROCESS_FIELDS_H

#include "harness/model/shape.h"

/* Settings, keys, holders, scores and doubts, each. */
enum { FIELDS_MAX_NAMED = 256 };

/* Takes the next one off a record. A field with no '=' is all name. */
bool fields_next(char **rest, const char **name, const char **value);

/* Sets the members of `item` that they name. */
bool fields_fill(const struct shape *shape, void *item, char *fields,
                 struct error *err);

/* For gcbench's own records, whose fields have one order. `figures` ends with
 * NULL. */
bool fields_take_figures(char *fields, int64_t *const *figures,
                         struct error *err);

/* Refuses one more record of a kind of which there are `most`. */
bool fields_have_room(size_t count, size_t most, struct error *err);

#endif
