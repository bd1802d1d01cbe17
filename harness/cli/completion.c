#include "harness/cli/completion.h"

#include "allocators/catalog.h"
#include "harness/analysis/criteria.h"
#include "harness/report/formats/format_list.h"
#include "harness/workload/workload.h"

/* Bash splits words at '=' and ':', so this reads the line by itself. Where
 * nothing is offered, bash falls back on file names. */
static const char opening[] =
    "# shellcheck shell=bash\n"
    "# Made by: gcbench generate bash\n"
    "_gcbench() {\n"
    "    local line=${COMP_LINE:0:COMP_POINT} words flag='' offers=''\n"
    "    local word=${line##*[[:space:]]}\n"
    "    read -ra words <<<\"${line%\"$word\"}\"\n"
    "    COMPREPLY=()\n"
    "    [[ $line != *' -- '* ]] || return 0\n"
    "    case $word in\n"
    "    --*=*) flag=${word%%=*} word=${word#*=} ;;\n"
    "    -*) flag=flags-of-${words[1]-} ;;\n"
    "    *) flag=${words[-1]} ;;\n"
    "    esac\n"
    "    [[ ${#words[@]} -gt 1 || $line == *[[:space:]]-* ]] || flag=commands\n"
    "    case $flag in\n";

static const char closing[] =
    "    esac\n"
    "    mapfile -t COMPREPLY < <(compgen -P \"${word%\"${word##*,}\"}\" \\\n"
    "        -W \"$offers\" -- \"${word##*,}\")\n"
    "    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null\n"
    "    return 0\n"
    "}\n"
    "complete -o default -F _gcbench gcbench\n";

static void offer(struct words *offers, const char *word)
{
    for (size_t i = 0; i < offers->count; i++)
        if (text_equal(offers->items[i], word))
            return;
    words_add(offers, "%s", word);
}

static void offer_all(struct words *offers, const char *const *names)
{
    for (; names && *names; names++)
        offer(offers, *names);
}

/* Writes one arm of the case statement, and empties `offers`. */
static void write_arm(FILE *out, const char *pattern, struct words *offers)
{
    for (size_t i = 0; i < offers->count; i++)
        fprintf(out, "%s%s%s",
                i == 0 ? brief_format("    %s) offers='", pattern).text : " ",
                offers->items[i], i + 1 == offers->count ? "' ;;\n" : "");
    words_free(offers);
}

static void write_choices(FILE *out, const char *name,
                          const char *const *choices)
{
    struct words offers = {0};
    offer_all(&offers, choices);
    write_arm(out, brief_format("--%s", name).text, &offers);
}

static void write_values(FILE *out)
{
    struct words offers = {0}, presets = {0};
    for (size_t i = 0; catalog[i]; i++)
        offer(&offers, catalog[i]->name);
    write_arm(out, "--alloc | --baseline | --candidate", &offers);
    for (size_t i = 0; format_list[i]; i++)
        offer(&offers, format_list[i]->name);
    write_arm(out, "--format", &offers);
    write_choices(out, "metric", criterion_names);
    write_choices(out, "interleave",
                  (const char *const[]){"auto", "off", NULL});
    for (const struct option_row *row = option_list; row->name; row++)
        write_choices(out, row->name, row->param.choices);

    offer(&offers, "all");
    for (const struct workload *const *each = workload_list; *each; each++) {
        offer(&offers, (*each)->name);
        for (const struct preset *preset = (*each)->presets;
             preset && preset->name; preset++)
            offer(&presets, preset->name);
        for (const struct param *param = (*each)->params; param->name; param++)
            write_choices(out, param->name, param->choices);
    }
    write_arm(out, "--workload", &offers);
    write_arm(out, "--preset", &presets);
}

static void write_flags(FILE *out, const struct command *command,
                        const char *pattern)
{
    struct words offers = {0};
    for (const struct option_row *row = option_list; row->name; row++)
        if (row->help && row->groups & command->option_set)
            offer(&offers, brief_format("--%s%s", row->name,
                                        row->value && !row->alone ? "=" : "")
                               .text);
    for (size_t i = 0;
         command->option_set & TAKES_WORKLOADS && workload_list[i]; i++)
        for (const struct param *param = workload_list[i]->params; param->name;
             param++)
            offer(&offers, brief_format("--%s=", param->name).text);
    write_arm(out, brief_format("flags-of-%s", pattern).text, &offers);
}

void completion_write(FILE *out, const struct command *const *commands)
{
    fputs(opening, out);
    struct words offers = {0};
    const struct command *fallback = commands[0];
    offer(&offers, fallback->name);
    for (size_t i = 1; commands[i]; i++)
        offer(&offers, commands[i]->name);
    write_arm(out, "commands", &offers);
    write_values(out);
    for (size_t i = 1; commands[i]; i++)
        write_flags(out, commands[i], commands[i]->name);
    write_flags(out, fallback, "*");
    fputs(closing, out);
}
