/* Draws the parts of a chart. Each fills the svg element that the caller has
 * opened, and places its marks in percent, so a page can stretch it while its
 * text keeps its size. They are plain XML, and need no style sheet. */
#ifndef GCBENCH_REPORT_CHARTS_SVG_H
#define GCBENCH_REPORT_CHARTS_SVG_H

#include <stdio.h>

#include "harness/report/charts/palette.h"
#include "harness/report/charts/scale.h"

#define SVG_INK "#1c1f23"

/* In pixels: the size at which a field is not stretched. */
enum { SVG_FIELD_WIDTH = 504, SVG_FIELD_HEIGHT = 300 };

struct canvas {
    FILE *out;
    const struct chart *chart;
    const struct palette *palette;
    struct scale x, y;
};

struct canvas svg_canvas(FILE *out, const struct chart *chart,
                         const struct palette *palette);

/* Once in a document, before any chart. */
void svg_write_shapes(FILE *out);

void svg_write_row(const struct canvas *canvas, const struct chart_row *row);

/* All the series, with the grid, and the upright axis to the left of it. */
void svg_write_field(const struct canvas *canvas);
void svg_write_key(const struct canvas *canvas, const struct series *series);

/* Of the level axis. */
void svg_write_ticks(const struct canvas *canvas);

struct brief svg_axis_title(const struct axis *axis, const struct scale *scale);

#endif
