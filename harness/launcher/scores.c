#include "harness/launcher/scores.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/record.h"

#define DIGITS "0123456789"

#ifndef REG_STARTEND
#define REG_STARTEND 0 /* musl has none. */
#endif

void scores_init(struct scores *scores, const struct job *job)
{
    *scores = (struct scores){0};
    size_t at = 0;
    for (char *text; (text = job_next(job, "score", &at));) {
        struct score_reader *reader = APPEND(scores->readers, scores->count);
        size_t name_length = strcspn(text, ":");
        reader->name = memory_checked(strndup(text, name_length));
        const char *flags = text + name_length + 1;
        reader->pattern = strchr(flags, ':') + 1;
        reader->is_optional = *flags == '?';
        reader->takes = reader->pattern[-2] == 'h'   ? TAKES_HARMONIC_MEAN
                        : reader->pattern[-2] == 'm' ? TAKES_MOST
                                                     : TAKES_LAST;
        reader->value = NAN;
        if (regcomp(&reader->regex, reader->pattern,
                    REG_EXTENDED | REG_NEWLINE) != 0)
            record_fail("refused", "the pattern of %s is not valid",
                        reader->name);
    }
}

static bool is_digit(char letter)
{
    return isdigit((unsigned char)letter);
}

/* Commas may stand between thousands. NaN for anything but a number. */
static double parse_number(const char *start, const char *end)
{
    char plain[64];
    size_t length = 0;
    for (const char *at = start; at < end && length + 1 < sizeof plain; at++) {
        bool groups = *at == ',' && at > start && strspn(at + 1, DIGITS) == 3;
        if (!groups && *at != ' ')
            plain[length++] = *at;
    }
    plain[length] = '\0';
    char *rest;
    double value = strtod(plain, &rest);
    return length > 0 && !*rest && isfinite(value) ? value : NAN;
}

static bool cuts_a_number(const char *text, const char *start, const char *end)
{
    bool cuts_front =
        is_digit(*start) && start > text &&
        (is_digit(start[-1]) ||
         (start - 1 > text && start[-1] == '.' && is_digit(start[-2])) ||
         (start - 1 > text && start[-1] == ',' && is_digit(start[-2]) &&
          strspn(start, DIGITS) == 3));
    bool has_exponent = (*end == 'e' || *end == 'E') && end[1] &&
                        strchr("+-", end[1]) && is_digit(end[2]);
    return cuts_front || is_digit(*end) || has_exponent;
}

/* As in 1,5 or 1:02 or 1m2s. */
static bool goes_on(const char *after)
{
    size_t letters = strspn(after, "dhms");
    return is_digit(after[letters ? letters : *after && strchr(",:'", *after)]);
}

/* The word after a number, without a plural. Tools that print 950 us in one run
 * print 1.2 ms in the next. */
static void read_unit(char *unit, size_t capacity, const char *after)
{
    after += strspn(after, " \t");
    size_t length = 0;
    while (length + 1 < capacity &&
           (isalpha((unsigned char)after[length]) || (after[length] & 0x80) ||
            (after[length] && strchr("/%", after[length]))))
        length++;
    while (length > 0 && (after[length] & 0xc0) == 0x80)
        length--; /* Not in the middle of a character. */
    length -= length > 3 && after[length - 1] == 's' &&
              isalpha((unsigned char)after[length - 2]);
    snprintf(unit, capacity, "%.*s", (int)length, after);
}

static void take_match(struct score_reader *reader, const char *text,
                       const char *from, const regmatch_t match[2])
{
    const char *start = from + GREATER(match[1].rm_so, 0),
               *end = from + GREATER(match[1].rm_eo, 0);
    double value = parse_number(start, end);
    const char *fault = NULL;
    if (!(value >= 0))
        fault = "which is no number, or is negative";
    else if (cuts_a_number(text, start, end))
        fault = "which is only part of a number; put the text before it in the "
                "pattern, in place of .*";
    else if (match[1].rm_eo == match[0].rm_eo && goes_on(end))
        fault = "but more of the same figure may follow it; put what follows "
                "in the pattern";
    read_unit(reader->unit, sizeof reader->unit, end);
    if (reader->takes == TAKES_MOST && reader->value > value)
        value = reader->value;
    if (reader->takes == TAKES_HARMONIC_MEAN && reader->matches > 0)
        value = (reader->matches + 1) /
                (reader->matches / reader->value + 1 / value);
    reader->matches++;
    reader->value = fault ? NAN : value;
    if (fault)
        snprintf(reader->fault, sizeof reader->fault, "it matched '%.*s', %s",
                 (int)LESSER(end - start, 40), start, fault);
}

void scores_scan(struct scores *scores, const char *text)
{
    const char *end = text + strlen(text);
    for (struct score_reader *reader = scores->readers;
         reader < scores->readers + scores->count; reader++) {
        for (const char *from = text; from < end;) {
            /* With the length given, a text of many matches is measured only
             * once. */
            regmatch_t match[2] = {{0, (regoff_t)(end - from)}};
            int flags = REG_STARTEND |
                        (from > text && from[-1] != '\n' ? REG_NOTBOL : 0);
            if (regexec(&reader->regex, from, COUNT_OF(match), match, flags) !=
                0)
                break;
            if (match[1].rm_eo > match[1].rm_so)
                take_match(reader, text, from, match);
            from += GREATER(match[0].rm_eo, 1);
        }
    }
}

const char *scores_conclude(struct scores *scores, bool measured)
{
    static char cause[512];
    for (struct score_reader *reader = scores->readers;
         reader < scores->readers + scores->count; reader++) {
        if (reader->is_optional)
            continue;
        if (reader == scores->readers && reader->value == 0)
            snprintf(reader->fault, sizeof reader->fault,
                     "it is 0, and the first score ranks by ratios");
        else if (!isnan(reader->value))
            continue;
        snprintf(cause, sizeof cause, "no score %s: %s%.200s", reader->name,
                 *reader->fault ? reader->fault : "nothing matched ",
                 *reader->fault ? "" : reader->pattern);
        return cause;
    }
    for (size_t i = 0; i < scores->count; i++) {
        if (measured && !isnan(scores->readers[i].value))
            record_add("score\t%s=%.17g\tunit=%s", scores->readers[i].name,
                       scores->readers[i].value, scores->readers[i].unit);
        scores->readers[i].value = NAN;
        scores->readers[i].matches = 0;
        *scores->readers[i].fault = '\0';
    }
    return NULL;
}
