/* The page's style sheet, a rule at a time. Ends with NULL. */
#ifndef GCBENCH_REPORT_FORMATS_HTML_STYLE_H
#define GCBENCH_REPORT_FORMATS_HTML_STYLE_H

extern const char *const html_style[];

#endif
