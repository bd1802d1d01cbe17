#include "harness/base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "harness/base/suggest.h"

#define DIGITS "0123456789"

struct unit {
    const char *name;
    uint64_t factor;
};

/* Units for output come first, in rising order; other spellings follow. */
enum { SHOWN_SIZE_UNITS = 5, SHOWN_TIME_UNITS = 4 };

static const struct unit size_units[] = {
    {"B", 1},          {"KiB", KIB},     {"MiB", MIB}, {"GiB", GIB},
    {"TiB", GIB *KIB}, {"", 1},          {"k", KIB},   {"kb", KIB},
    {"m", MIB},        {"mb", MIB},      {"g", GIB},   {"gb", GIB},
    {"t", GIB *KIB},   {"tb", GIB *KIB}, {0},
};

static const struct unit time_units[] = {
    {"ns", 1},
    {"us", US_NS},
    {"ms", MS_NS},
    {"s", SECOND_NS},
    {"min", MINUTE_NS},
    {"h", 60 * MINUTE_NS},
    {"µs", US_NS},
    {"sec", SECOND_NS},
    {"m", MINUTE_NS},
    {"hr", 60 * MINUTE_NS},
    {"nsec", 1},
    {"usec", US_NS},
    {"msec", MS_NS},
    {"microsecond", US_NS},
    {"millisecond", MS_NS},
    {"second", SECOND_NS},
    {0},
};

/* Returns what follows the number and any spaces, or NULL if there is none.
 * strtod alone would also take signs, exponents, hex and "nan". */
static const char *read_decimal(const char *text, double *value)
{
    text += strspn(text, " ");
    const char *end = text + strspn(text, DIGITS);
    if (*end == '.')
        end += 1 + strspn(end + 1, DIGITS);
    char *parsed_end;
    *value = strtod(text, &parsed_end);
    if (end == text || parsed_end != end)
        return NULL;
    return end + strspn(end, " ");
}

/* NaN if it is none of them. A lone k or M is as likely to count things. */
static double factor_of(const struct unit *units, const char *name,
                        size_t length)
{
    bool is_prefix = length == 0 || (length == 1 && strchr("kKMgGtT", *name));
    for (; !is_prefix && units->name; units++)
        if (strlen(units->name) == length &&
            strncasecmp(name, units->name, length) == 0)
            return (double)units->factor;
    return NAN;
}

double units_conversion(const char *from, const char *to)
{
    size_t length = strcspn(from, "/"), other = strcspn(to, "/");
    if (strcmp(from, to) == 0)
        return 1;
    if (strcmp(from + length, to + other) != 0)
        return NAN;
    double of_time =
        factor_of(time_units, from, length) / factor_of(time_units, to, other);
    return isnan(of_time) ? factor_of(size_units, from, length) /
                                factor_of(size_units, to, other)
                          : of_time;
}

static bool parse_scaled(const char *text, const struct unit *units,
                         const char *expected, uint64_t *result,
                         struct error *err)
{
    double value;
    const char *suffix = read_decimal(text, &value);
    for (; suffix && units->name; units++) {
        if (strcasecmp(suffix, units->name) != 0)
            continue;
        double scaled = value * (double)units->factor;
        if (scaled > (double)MAX_EXACT_INTEGER)
            return error_set(err, "'%s' is too large", text);
        if (units->factor == 1 && scaled != floor(scaled))
            break;
        *result = (uint64_t)round(scaled);
        return true;
    }
    return error_set(err, "'%s' is not %s", text, expected);
}

bool units_check_list(const char *lead, const char *list, struct error *err)
{
    size_t first_digits = strspn(list, DIGITS);
    const char *second = list + first_digits + 1;
    if (first_digits == 0 || first_digits > 3 || second[-1] != ',' ||
        !isdigit((unsigned char)*second))
        return true;
    const char *at = second - 1;
    while (*at == ',' && strspn(at + 1, DIGITS) == 3)
        at += strlen(",000");
    bool is_last = at[strspn(at, DIGITS ",")] != '.' &&
                   (*at != ',' || !isdigit((unsigned char)at[1]));
    bool groups = at > second && is_last &&
                  strtol(second, NULL, 10) != 2 * strtol(list, NULL, 10);
    bool is_decimal = isalpha((unsigned char)second[strspn(second, DIGITS)]);
    if (!groups && !is_decimal)
        return true;
    int length = (int)strcspn(second, groups ? ":" : ":,");
    if (groups)
        length = (int)(at - second) + (int)strcspn(at, ":,");
    struct brief rest = brief_format("%.*s", length, second);
    for (char *comma; (comma = strchr(rest.text, ','));)
        memmove(comma, comma + 1, strlen(comma));
    return error_set(err,
                     "%s%.*s,%.*s may be one number or a sweep; for one, write "
                     "%s%.*s%s%s, and for a sweep put a space "
                     "after the comma: '%s%.*s, %.*s'",
                     lead, (int)first_digits, list, length, second, lead,
                     (int)first_digits, list, groups ? "" : ".", rest.text,
                     lead, (int)first_digits, list, length, second);
}

bool units_parse_count(const char *text, uint64_t *count, struct error *err)
{
    static const struct unit none[] = {{"", 1}, {0}};
    /* "1.000" is one to some and a thousand to others. */
    if (strchr(text, '.'))
        return error_set(err, "'%s' is not a whole number; write digits only",
                         text);
    return parse_scaled(text, none, "a whole number, such as 12", count, err);
}

bool units_parse_bytes(const char *text, uint64_t *bytes, struct error *err)
{
    return parse_scaled(text, size_units, "a size, such as 512K, 64M or 1.5G",
                        bytes, err);
}

bool units_parse_time(const char *text, uint64_t *ns, struct error *err)
{
    return parse_scaled(strcmp(text, "0") == 0 ? "0s" : text, time_units,
                        "a time with a unit, such as 500ms, 30s or 2min", ns,
                        err);
}

bool units_parse_choice(const char *text, const char *const *names,
                        uint64_t *index, struct error *err)
{
    char known[512] = "";
    struct suggestion nearest = {text};
    for (size_t i = 0; names[i]; i++) {
        if (strcasecmp(text, names[i]) == 0) {
            *index = i;
            return true;
        }
        suggest_offer(&nearest, names[i]);
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "",
                 names[i]);
    }
    error_set(err, "'%s' is not one of %s", text, known);
    return suggest_in_error(&nearest, err);
}

bool units_parse_switch(const char *text, uint64_t *on, struct error *err)
{
    static const char *const names[] = {"0",   "1",   "false", "true", "no",
                                        "yes", "off", "on",    NULL};
    if (!units_parse_choice(text, names, on, err))
        return false;
    *on %= 2;
    return true;
}

bool units_parse_real(const char *text, const char *suffix, double *value,
                      struct error *err)
{
    const char *rest = read_decimal(text, value);
    if (!rest || (*rest && strcasecmp(rest, suffix) != 0) || !isfinite(*value))
        return error_set(err, "'%s' is not a number, such as 5 or 2.5%s", text,
                         suffix);
    return true;
}

struct brief brief_format(const char *format, ...)
{
    struct brief brief;
    va_list args;
    va_start(args, format);
    vsnprintf(brief.text, sizeof brief.text, format, args);
    va_end(args);
    return brief;
}

struct brief units_count(int64_t count)
{
    struct brief digits = brief_format("%" PRId64, count), grouped = {""};
    size_t length = strlen(digits.text), used = 0;
    for (size_t i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0 && digits.text[i - 1] != '-')
            grouped.text[used++] = ',';
        grouped.text[used++] = digits.text[i];
    }
    return grouped;
}

struct brief units_number(double value)
{
    double size = fabs(value);
    if (!isfinite(value))
        return brief_format("-");
    if (size == 0 || (size >= 99.95 && size < 1e18))
        return units_count(llround(value));
    if (size < 0.1 || size >= 1e18)
        return brief_format("%.3g", value);
    return brief_format("%.*f",
                        size >= 9.995    ? 1
                        : size >= 0.9995 ? 2
                                         : 3,
                        value);
}

static struct brief rounded(double value, const struct unit *units,
                            size_t count)
{
    if (!isfinite(value))
        return units_number(value);
    size_t i = 0;
    while (i + 1 < count && fabs(value) >= (double)units[i + 1].factor)
        i++;
    if (i == 0 && value == floor(value))
        return brief_format("%.0f %s", value, units[0].name);
    return brief_format("%s %s",
                        units_number(value / (double)units[i].factor).text,
                        units[i].name);
}

struct brief units_bytes(double bytes)
{
    return rounded(bytes, size_units, SHOWN_SIZE_UNITS);
}

struct brief units_time(double ns)
{
    return rounded(ns, time_units, SHOWN_TIME_UNITS + (ns >= 10 * MINUTE_NS));
}

static const struct unit *
largest_divisor(uint64_t value, const struct unit *units, size_t count)
{
    size_t i = 0;
    while (i + 1 < count && value > 0 && value % units[i + 1].factor == 0)
        i++;
    return &units[i];
}

struct brief units_exact_bytes(uint64_t bytes)
{
    const struct unit *unit =
        largest_divisor(bytes, size_units, SHOWN_SIZE_UNITS);
    return brief_format("%" PRIu64 "%.*s", bytes / unit->factor,
                        unit->factor > 1, unit->name);
}

struct brief units_exact_time(uint64_t ns)
{
    const struct unit *unit =
        largest_divisor(ns, time_units, SHOWN_TIME_UNITS + 2);
    return brief_format("%" PRIu64 "%s", ns / unit->factor, unit->name);
}
