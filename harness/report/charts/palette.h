/* Gives each allocator of a result one look. A known allocator has the same
 * look in every result. No two differ by colour alone. */
#ifndef GCBENCH_REPORT_CHARTS_PALETTE_H
#define GCBENCH_REPORT_CHARTS_PALETTE_H

#include "harness/model/result.h"

enum { PALETTE_COLOURS = 8, PALETTE_SHAPES = 7 };

/* SVG paths about the origin, some 10 pixels wide. */
extern const char *const palette_shapes[PALETTE_SHAPES];

struct palette {
    json_t *slots;
};

struct look {
    bool neutral; /* It is no allocator's, and the rest means nothing. */
    unsigned colour, shape;
    bool dashed; /* Its colour is also an earlier allocator's. */
};

struct palette palette_of(const struct result *result);
void palette_release(struct palette *palette);

/* `allocator` is a label, a curve or, in a result of tune, a name; it may be
 * NULL. */
struct look palette_look(const struct palette *palette, const char *allocator);

#endif
