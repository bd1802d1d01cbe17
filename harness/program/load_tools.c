#include "harness/program/load_tools.h"

#include <regex.h>
#include <strings.h>

#include "harness/base/text.h"

#define NUMBER "[0-9.]+"
#define CSV_CELL "\"[^\"]*\","

static const struct load_tool tools[] = {
    {"wrk", NULL, "", "^Requests/sec: *(" NUMBER ")",
     "^ *99[.0]*% +(" NUMBER ")",
     "^ *(Non-2xx or 3xx responses|Socket errors):"},
    {"ab", NULL, " -[dikqlrS]*t", "^Requests per second: *(" NUMBER ")",
     "^ *99% +(" NUMBER ")", "^(Failed requests|Non-2xx responses): *[1-9]"},
    {"pgbench", NULL, " (-[CnNrSv]*T|--time)", "^tps = (" NUMBER ")", NULL,
     "^number of failed transactions: [1-9]", false, " (-[CnNrSv]*R|--rate)"},
    {"redis-benchmark", " --csv", NULL, "^" CSV_CELL "\"(" NUMBER ")\"",
     "^" CSV_CELL CSV_CELL CSV_CELL CSV_CELL CSV_CELL CSV_CELL "\"(" NUMBER
     ")\"",
     "^Error from server", true},
    {"redis-benchmark", NULL, NULL, ": (" NUMBER ") requests per second",
     "p99 +max\n +" NUMBER " +" NUMBER " +" NUMBER " +" NUMBER " +(" NUMBER ")",
     "^Error from server", true},
};

/* Whether the line starts the tool, and gives it these options. */
static bool starts(const struct load_tool *tool, const char *load,
                   const char *options)
{
    char *pattern =
        text_format("(^|[[:space:]/;&|(])%s( [^;&|]*)?%s", tool->name,
                    options && *options ? options : " ");
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        abort();
    bool found = regexec(&regex, load, 0, NULL, 0) == 0;
    regfree(&regex);
    free(pattern);
    return found;
}

const struct load_tool *load_tool_of(const char *load)
{
    for (size_t i = 0; load && i < COUNT_OF(tools); i++)
        if (starts(&tools[i], load, tools[i].options))
            return &tools[i];
    return NULL;
}

bool load_tool_has_fixed_length(const struct load_tool *tool, const char *load)
{
    return tool->fixed_length && starts(tool, load, tool->fixed_length);
}

bool load_tool_has_fixed_rate(const struct load_tool *tool, const char *load)
{
    return tool->fixed_rate && starts(tool, load, tool->fixed_rate);
}

static void add_score(struct result *result, struct score score)
{
    for (size_t i = 0; i < result->score_count; i++)
        if (strcasecmp(result->scores[i].name, score.name) == 0)
            return;
    if (!score.pattern || result->score_count == MAX_SCORES)
        return;
    char **texts[] = {&score.name, &score.pattern, &score.unit, &score.tool};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = text_copy(*texts[i]);
    score_bind(&score);
    *APPEND(result->scores, result->score_count) = score;
}

void load_tool_add_scores(const struct load_tool *tool, const char *load,
                          struct result *result)
{
    bool ranks =
        result->score_count == 0 && load_tool_has_fixed_length(tool, load);
    add_score(result, (struct score){"throughput", (char *)tool->throughput,
                                     SCORE_HIGHER, "/s", (char *)tool->name,
                                     .is_optional = !ranks});
    add_score(result,
              (struct score){"p99", (char *)tool->p99, SCORE_LOWER, "ms",
                             (char *)tool->name, .is_optional = true});
}
