#include "harness/cli/help.h"

#include "harness/report/formats/format_list.h"
#include "harness/report/formats/text.h"

enum { TERM_COLUMNS = 26 };

const char help_common_keys[] =
    "as=LABEL, lib=PATH, prefix=TEXT, worker=PATH, env=NAME=VALUE";
const char help_own_keys[] = "its own option names, checked by the library";
const char help_exit_statuses[] =
    "0 all is well, 1 a finding, 2 bad usage or input, 3 a case or an output "
    "failed, 4 inconclusive, 129, 130 or 143 interrupted.";

void help_entry(FILE *out, const char *term, const char *description)
{
    bool fits = strlen(term) + 4 <= TERM_COLUMNS;
    if (!fits)
        fprintf(out, "  %s\n", term);
    text_wrap(out,
              brief_format("  %-*s", TERM_COLUMNS - 2, fits ? term : "").text,
              TERM_COLUMNS, description);
}

void help_params(FILE *out, const struct param *params, const char *dashes,
                 void (*entry)(FILE *, const char *, const char *))
{
    for (const struct param *param = params; param->name; param++) {
        char *text = text_copy(param->help);
        if (param->fallback)
            text_append(&text, "; ", "default: %s", param->fallback);
        entry(out,
              brief_format("%s%s=%s", dashes, param->name,
                           param_placeholder(param).text)
                  .text,
              text);
        free(text);
    }
}

struct brief help_flag(const struct option_row *row)
{
    if (!row->value)
        return brief_format("--%s", row->name);
    return brief_format(row->alone ? "--%s[=%s]" : "--%s=%s", row->name,
                        row->value);
}

char *help_text(const struct option_row *row)
{
    char *text = text_copy(row->help);
    for (size_t i = 0; text_equal(row->name, "format") && format_list[i]; i++)
        text_append(&text, i ? ", " : ": ", "%s", format_list[i]->name);
    return text;
}

void help_print(FILE *out, const struct command *command,
                const struct command *const *commands)
{
    bool is_default = command == commands[0];
    fprintf(out, "Usage: gcbench %s%s%s [OPTION...]%s\n\n",
            is_default ? "[" : "", command->name, is_default ? "]" : "",
            command->operands);
    char *summary = text_format("%c%s.", command->summary[0] - 'a' + 'A',
                                command->summary + 1);
    text_wrap(out, "", 0, summary);
    free(summary);
    fprintf(out, "\n    %s\n", command->example);
    if (is_default) {
        fputs("\nOther commands, each with its own --help:\n", out);
        for (size_t i = 1; commands[i]; i++)
            help_entry(out, commands[i]->name, commands[i]->summary);
    }
    fputs("\nOptions:\n", out);
    for (const struct option_row *row = option_list; row->name; row++) {
        char *text = help_text(row);
        if (row->groups & command->option_set && row->help)
            help_entry(out, help_flag(row).text, text);
        free(text);
    }
    if (command->option_set & TAKES_WORKLOADS)
        help_entry(out, "--PARAMETER=VALUE,...",
                   "any parameter of a workload, such as --max-depth; a list "
                   "is a sweep. gcbench list shows them all");
    fputc('\n', out);
    text_wrap(out, "Exit status: ", 0, help_exit_statuses);
}
