/* A SPEC names an allocator and its settings: NAME[:KEY=VALUE]..., where a
 * backslash escapes ',', ':' and itself. Parsing touches no file. */
#ifndef GCBENCH_RESOLVE_SPEC_H
#define GCBENCH_RESOLVE_SPEC_H

#include <jansson.h>

#include "allocators/catalog.h"
#include "harness/base/text.h"

struct spec {
    const struct known_allocator *known;
    char *text;        /* As typed. */
    char *public_text; /* The same, with its secrets hidden. */
    char *name;        /* Its first part, which may be an alias. */
    char *unlabelled;  /* The same without as=, for more keys to follow. */
    char *label;
    char *library, *prefix, *worker, *command; /* NULL unless given. */
    struct words env;                          /* "NAME=VALUE", from env= */
    struct words settings; /* "NAME=VALUE", with sizes and times as numbers */
    double heap_multiple;  /* Of peak live data, from heap=3x; else 0. */
    json_t *given;         /* Every key but as=, as typed. */
};

/* Adds the pieces between separators that are not escaped, still escaped. */
void spec_split(struct words *pieces, const char *text, char separator);

/* Whether a SPEC that starts with this names a library by its path. */
bool spec_name_is_path(const char *name);

/* The caller releases `spec` even after a failure. */
bool spec_parse(struct spec *spec, const char *text, struct error *err);

/* The same, by the keys that a worker has declared. Until then, a SPEC that
 * runs a command takes any key. */
bool spec_parse_as(struct spec *spec, const char *text,
                   const struct known_allocator *declared, struct error *err);
void spec_release(struct spec *spec);

/* Adds `settings`, and the size that heap=3x stands for unless `live_bytes`
 * is 0. */
void spec_settings_for(struct words *words, const struct spec *spec,
                       uint64_t live_bytes);

/* The value of one of `settings`, or NULL. */
const char *spec_setting(const struct spec *spec, const char *name);

/* `text` as it must be written inside a SPEC; the caller frees it. */
char *spec_escape(const char *text);

#endif
