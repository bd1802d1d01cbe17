/* GitHub's Markdown, for a pull request or a job summary. */
#include <ctype.h>
#include <string.h>

#include "harness/report/outline.h"

static void write_escaped(FILE *out, const char *text)
{
    /* These two start a list only at the start of a line. */
    if (*text == '-' || *text == '+')
        fputc('\\', out);
    for (; *text; text++) {
        if (*text == '<')
            fputs("&lt;", out);
        else
            fprintf(out, strchr("\\`*_[]>|&~$#@", *text) ? "\\%c" : "%c",
                    *text);
    }
}

static void write_table(FILE *out, const struct table *table)
{
    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t column = 0; column < table->columns; column++) {
            const char *cell = table_at(table, row, column);
            const char *stress = column >= table->key_columns && *cell &&
                                         table_row_is_strong(table, row)
                                     ? "**"
                                     : "";
            fprintf(out, "| %s", stress);
            write_escaped(out, cell);
            fprintf(out, "%s ", stress);
        }
        fputs("|\n", out);
        for (size_t column = 0; row == 0 && column < table->columns; column++)
            fprintf(out, "|%s%s", column < table->key_columns ? ":--" : "--:",
                    column + 1 == table->columns ? "|\n" : "");
    }
}

static void write_block(FILE *out, const struct block *block)
{
    static const char *const before[] = {[BLOCK_HEADING] = "### ",
                                         [BLOCK_TEXT] = "",
                                         [BLOCK_FINDING] = "**",
                                         [BLOCK_FAILURE] = "> ",
                                         [BLOCK_TABLE] = "#### "};
    if (block->kind == BLOCK_CODE) {
        fprintf(out, "    %s\n", block->text);
    } else if (block->text) {
        fputs(before[block->kind], out);
        write_escaped(out, block->text);
        fputs(block->kind == BLOCK_FINDING ? "**\n"
              : block->kind == BLOCK_TABLE ? "\n\n"
                                           : "\n",
              out);
    }
    write_table(out, &block->table);
}

static void write_markdown(FILE *out, const struct report *report)
{
    struct document document = {0};
    outline_body(&document, report);
    view_warnings(&document, report);
    view_commands(&document, report->result);
    view_setting(&document, report);
    for (size_t i = 0; i < document.block_count; i++) {
        if (i > 0)
            fputc('\n', out);
        write_block(out, &document.blocks[i]);
    }
    document_release(&document);
}

const struct format format_markdown = {"markdown", ".md", write_markdown,
                                       .may_be_short = true};
