#include "harness/report/document.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/base/memory.h"

/* In a command, a control character is always inside single quotes. There it
 * can be spelt out, so that the command stays one line and means the same. */
static char *spell_out_controls(char *command)
{
    char *spelt = NULL;
    size_t bytes = 0;
    FILE *out = memory_checked(open_memstream(&spelt, &bytes));
    for (const char *at = command; *at;) {
        size_t length = text_control_bytes(at);
        if (length == 0)
            fputc(*at++, out);
        for (; length > 0; length--)
            fprintf(out, "'$'\\%03o''", (unsigned char)*at++);
    }
    fclose(out);
    free(command);
    return spelt;
}

void document_add(struct document *document, enum block_kind kind,
                  const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = text_vformat(format, args);
    va_end(args);
    *APPEND(document->blocks, document->block_count) =
        (struct block){.kind = kind,
                       .text = kind == BLOCK_CODE ? spell_out_controls(text)
                                                  : text_blank_controls(text)};
}

static void table_release(struct table *table)
{
    words_free(&table->cells);
    free(table->strong_rows);
}

void document_add_table(struct document *document, const char *title,
                        struct table *table)
{
    bool *used = memory_new(table->columns, sizeof *used);
    for (size_t row = 1; row < table_rows(table); row++)
        for (size_t column = 0; column < table->columns; column++)
            used[column] |= *table_at(table, row, column) != '\0';

    struct table kept = {.strong_rows = table->strong_rows,
                         .strong_count = table->strong_count};
    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t column = 0; column < table->columns; column++) {
            if (!used[column])
                continue;
            table_text(&kept, table_at(table, row, column));
            kept.columns += row == 0;
            kept.key_columns += row == 0 && column < table->key_columns;
        }
    }
    free(used);
    words_free(&table->cells);
    *table = (struct table){0};
    if (kept.columns > kept.key_columns)
        *APPEND(document->blocks, document->block_count) = (struct block){
            BLOCK_TABLE, text_blank_controls(text_copy(title)), kept};
    else
        table_release(&kept);
}

void document_release(struct document *document)
{
    for (size_t i = 0; i < document->block_count; i++) {
        free(document->blocks[i].text);
        table_release(&document->blocks[i].table);
    }
    free(document->blocks);
    *document = (struct document){0};
}

const struct block *document_find(const struct document *document,
                                  enum block_kind kind)
{
    for (size_t i = 0; i < document->block_count; i++)
        if (document->blocks[i].kind == kind)
            return &document->blocks[i];
    return NULL;
}

void table_text(struct table *table, const char *text)
{
    words_add(&table->cells, "%s", text ? text : "");
    text_blank_controls(table->cells.items[table->cells.count - 1]);
}

static void add_formatted(struct table *table, const char *format, va_list args)
{
    char *text = text_vformat(format, args);
    table_text(table, text);
    free(text);
}

void table_key(struct table *table, const char *title)
{
    table_column(table, "%s", title);
    table->key_columns++;
}

void table_column(struct table *table, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_formatted(table, format, args);
    va_end(args);
    table->columns++;
}

void table_columns(struct table *table, const char *titles)
{
    words_split(&table->cells, titles, ",");
    table->columns = table->cells.count;
}

void table_cell(struct table *table, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_formatted(table, format, args);
    va_end(args);
}

void table_mark_next_row(struct table *table)
{
    *APPEND(table->strong_rows, table->strong_count) = table_rows(table);
}

static int compare_rows(const void *a, const void *b)
{
    size_t left = *(const size_t *)a, right = *(const size_t *)b;
    return (left > right) - (left < right);
}

bool table_row_is_strong(const struct table *table, size_t row)
{
    return table->strong_count > 0 &&
           bsearch(&row, table->strong_rows, table->strong_count, sizeof row,
                   compare_rows);
}
