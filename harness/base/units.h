/* Quantities as people type and read them. Letter case does not matter, and
 * neither does the locale. */
#ifndef GCBENCH_BASE_UNITS_H
#define GCBENCH_BASE_UNITS_H

#include "harness/base/error.h"

/* Each refuses a sign, trailing text and anything above 2^53 - 1. */
bool units_parse_count(const char *text, uint64_t *count, struct error *err);

/* 4096, 64k, 1.5GB, 64 MiB: every multiple is binary. */
bool units_parse_bytes(const char *text, uint64_t *bytes, struct error *err);

/* 500ms, 30s, 2min. Only 0 may go without a unit. */
bool units_parse_time(const char *text, uint64_t *ns, struct error *err);

/* What turns a figure in one unit of time or size into another, as "us" to "ms"
 * or "KB/s" to "MB/s". 1 for any word and itself, and otherwise NaN. */
double units_conversion(const char *from, const char *to);

/* 1, true, yes, on, and their opposites. */
bool units_parse_switch(const char *text, uint64_t *on, struct error *err);

/* A decimal number and an optional `suffix`, such as "%" or "x". */
bool units_parse_real(const char *text, const char *suffix, double *value,
                      struct error *err);

/* `names` ends with NULL; the error lists them. */
bool units_parse_choice(const char *text, const char *const *names,
                        uint64_t *index, struct error *err);

/* Refuses a list such as 16,384 or 1,5M, which may be meant as one number.
 * `lead` is what was typed before it. */
bool units_check_list(const char *lead, const char *list, struct error *err);

/* A short string returned by value, to be used within one expression. */
struct brief {
    char text[96];
};

PRINTF_LIKE(1) struct brief brief_format(const char *format, ...);

/* For reading: about three significant digits, and "-" for NaN. */
struct brief units_number(double value);
struct brief units_bytes(double bytes);
struct brief units_time(double ns);

/* With thousands separators. */
struct brief units_count(int64_t count);

/* Exact, and in a form that the parsers accept. */
struct brief units_exact_bytes(uint64_t bytes);
struct brief units_exact_time(uint64_t ns);

#endif
