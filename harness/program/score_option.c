#include "harness/program/score_option.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>
#include <strings.h>

#include "harness/base/text.h"

enum { LONGEST_NAME = 32 };

static bool check_name(const struct result *result, const char *name,
                       struct error *err)
{
    bool is_plain =
        isalpha((unsigned char)*name) && strlen(name) <= LONGEST_NAME;
    for (const char *at = name; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("_-./", *at);
    if (!is_plain)
        return error_set(
            err, "'%s' cannot be a name; use up to %d letters and digits", name,
            LONGEST_NAME);
    bool is_taken = metric_find(name) != NULL;
    /* A score may take the place of the names that can be given another way. */
    static const char *const reserved[] = {"time", "rss", "pause",
                                           "collections"};
    for (size_t i = 0; i < COUNT_OF(reserved) + result->score_count; i++)
        is_taken |=
            strcasecmp(name,
                       i < COUNT_OF(reserved)
                           ? reserved[i]
                           : result->scores[i - COUNT_OF(reserved)].name) == 0;
    return !is_taken ||
           error_set(err, "the name %s is taken; choose another, such as my-%s",
                     name, name);
}

/* POSIX would take Perl's \d for a plain d, without a word. */
static char *in_posix_terms(const char *typed)
{
    char *pattern = text_copy("");
    bool in_brackets = false;
    for (const char *at = typed; *at; at++) {
        if (*at != '\\' || !at[1]) {
            bool ends_class = *at == ']' && at > typed && at[-1] == ':';
            in_brackets =
                *at == '[' || (in_brackets && (*at != ']' || ends_class));
            text_append(&pattern, "", "%c", *at);
        } else if (*++at == 'd') {
            text_append(&pattern, "", in_brackets ? "0-9" : "[0-9]");
        } else if (*at == 's') {
            text_append(&pattern, "",
                        in_brackets ? "[:space:]" : "[[:space:]]");
        } else if (*at == 'n' || *at == 't') {
            text_append(&pattern, "", *at == 'n' ? "\n" : "\t");
        } else {
            text_append(&pattern, "", "\\%c", *at);
        }
    }
    return pattern;
}

static bool check_pattern(const char *pattern, struct error *err)
{
    for (const char *at = pattern; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (strchr("*+(", *at) && at[1] == '?')
            return error_set(err,
                             "POSIX patterns have no '%.2s'; to skip to a "
                             "number, write [^0-9]*",
                             at);
    }
    regex_t regex;
    int code = regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE);
    if (code != 0) {
        struct brief cause;
        regerror(code, &regex, cause.text, sizeof cause.text);
        return error_set(err, "the pattern is not valid: %s", cause.text);
    }
    size_t groups = regex.re_nsub;
    regfree(&regex);
    return groups > 0 ||
           error_set(err, "the pattern has no group; put parentheses around "
                          "the number, as in ([0-9.]+)");
}

bool score_option_parse(struct result *result, const char *text,
                        struct error *err)
{
    char *copy = text_copy(text), *rest = copy;
    const char *name = text_trim(strsep(&rest, ":"));
    char *direction = strsep(&rest, ":");
    char *pattern = in_posix_terms(rest ? rest : "");
    uint64_t better = 0;
    bool ok =
        (rest ||
         error_set(err,
                   "expected NAME:higher:REGEX or NAME:lower:REGEX, not '%s'",
                   text)) &&
        (result->score_count < MAX_SCORES ||
         error_set(err, "the limit is %d scores", MAX_SCORES)) &&
        check_name(result, name, err) &&
        units_parse_choice(text_trim(direction), score_direction_names, &better,
                           err) &&
        check_pattern(pattern, err);
    if (ok) {
        struct score *score = APPEND(result->scores, result->score_count);
        *score = (struct score){text_copy(name), text_copy(pattern),
                                (enum score_direction)better};
        score_bind(score);
    }
    free(pattern);
    free(copy);
    return ok || error_prefix(err, "--score: ");
}
