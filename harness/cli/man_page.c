#include "harness/cli/man_page.h"

#include "allocators/catalog.h"
#include "harness/cli/help.h"

/* One line of running text, after a macro that may be "". */
static void write_line(FILE *out, const char *macro, const char *text)
{
    fprintf(out, "%s\\&", macro);
    for (; *text; text++) {
        if (*text == '\'')
            fputs("\\(aq", out);
        else if (*text == '\\')
            fputs("\\e", out);
        else
            fprintf(out, *text == '-' ? "\\%c" : "%c", *text);
    }
    fputc('\n', out);
}

static void write_entry(FILE *out, const char *term, const char *description)
{
    write_line(out, ".TP\n.B ", term);
    write_line(out, "", description);
}

static void write_params(FILE *out, const struct param *params,
                         const char *dashes)
{
    fputs(".RS\n", out);
    help_params(out, params, dashes, write_entry);
    fputs(".RE\n", out);
}

static void write_commands(FILE *out, const struct command *const *commands)
{
    fputs(".SH COMMANDS\n", out);
    for (const struct command *const *each = commands; *each; each++) {
        write_entry(out,
                    brief_format("%s%s", (*each)->name, (*each)->operands).text,
                    (*each)->summary);
        write_line(out, ".IP\n.I ", (*each)->example);
    }
}

static void write_options(FILE *out, const struct command *const *commands)
{
    fputs(".SH OPTIONS\nIn brackets are the commands that take each.\n", out);
    for (const struct option_row *row = option_list; row->name; row++) {
        if (!row->help)
            continue;
        char *text = help_text(row), *takers = NULL;
        for (size_t i = 0; commands[i]; i++)
            if (row->groups & commands[i]->option_set)
                text_append(&takers, ", ", "%s", commands[i]->name);
        text_append(&text, " ", "[%s]", takers);
        write_entry(out, help_flag(row).text, text);
        free(takers);
        free(text);
    }
}

static void write_allocators(FILE *out)
{
    fputs(".SH ALLOCATORS\nA SPEC is NAME[:KEY=VALUE]..., or the path of a "
          ".so.\nA backslash escapes a comma, a colon or itself.\n",
          out);
    write_line(out, "Keys for all: ", help_common_keys);
    for (size_t i = 0; catalog[i]; i++) {
        const struct known_allocator *known = catalog[i];
        char *text = text_copy(known->summary);
        if (known->settings.style != SETTINGS_NONE && !known->settings.params)
            text_append(&text, "; ", "takes %s", help_own_keys);
        write_entry(out, known->name, text);
        free(text);
        if (known->settings.params)
            write_params(out, known->settings.params, "");
    }
}

void man_page_write(FILE *out, const struct command *const *commands)
{
    fputs(".TH GCBENCH 1 \"\" \"gcbench " GCBENCH_VERSION "\"\n"
          ".nh\n.ad l\n"
          ".SH NAME\ngcbench \\- benchmark allocators and garbage collectors\n"
          ".SH SYNOPSIS\n.B gcbench\n[COMMAND] [OPTION...]\n"
          ".SH DESCRIPTION\n"
          "Runs workloads on each allocator in fresh processes, in shuffled\n"
          "rounds, and reports scores with confidence intervals.\n"
          "Results go to standard output, progress and warnings to standard "
          "error.\n"
          "Sizes such as 64M, 64MB and 64MiB are all binary.\n"
          "Times take a unit, as in 500ms, 30s or 2min.\n",
          out);
    write_commands(out, commands);
    write_options(out, commands);
    write_allocators(out);
    fputs(".SH WORKLOADS\nA list of values for a parameter is a sweep.\n", out);
    for (const struct workload *const *each = workload_list; *each; each++) {
        write_entry(out, (*each)->name, (*each)->summary);
        write_params(out, (*each)->params, "--");
    }
    fprintf(
        out,
        ".SH EXIT STATUS\n%s\n"
        ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nturns colour off\n"
        ".SH SEE ALSO\nThe manual, in share/doc/gcbench under the prefix.\n",
        help_exit_statuses);
}
