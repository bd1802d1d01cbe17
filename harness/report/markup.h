/* Text on its way into HTML or SVG. */
#ifndef GCBENCH_REPORT_MARKUP_H
#define GCBENCH_REPORT_MARKUP_H

#include <stdio.h>

/* Safe between tags, and in a quoted attribute. */
void markup_text(FILE *out, const char *text);

/* <tag>text</tag>; `tag` may carry attributes. Nothing if `text` is NULL. */
void markup_element(FILE *out, const char *tag, const char *text);

#endif
