/* Draws charts. Marks are SVG, placed in percent, so that a chart fits any
 * width while its text keeps its size. Names are HTML, so that they wrap.
 * The classes are those of html_style.c. */
#ifndef GCBENCH_REPORT_CHARTS_SVG_H
#define GCBENCH_REPORT_CHARTS_SVG_H

#include <stdio.h>

#include "harness/report/charts/chart.h"
#include "harness/report/charts/palette.h"

/* Once in a page, before any chart. */
void svg_write_shapes(FILE *out);

void svg_write_chart(FILE *out, const struct chart *chart,
                     const struct palette *palette);

#endif
