#include "harness/report/formats/text.h"

#include <string.h>

#include "harness/report/outline.h"
#include "harness/report/views/views.h"

enum {
    PAGE_COLUMNS = 80,
    GAP_COLUMNS = 2,
    MAX_KEY_COLUMNS = 44,
    MAX_CELL_COLUMNS = 32
};

#define BOLD "\033[1m"

#define RED "\033[31m"
#define PLAIN "\033[0m"

static void pad(FILE *out, size_t columns)
{
    fprintf(out, "%*s", (int)columns, "");
}

void text_wrap(FILE *out, const char *lead, size_t indent, const char *text)
{
    fputs(lead, out);
    size_t room = PAGE_COLUMNS - text_width(lead, strlen(lead));
    for (;;) {
        size_t bytes = text_prefix_bytes(text, room), cut = bytes;
        while (text[bytes] && cut > 0 && text[cut] != ' ')
            cut--;
        bytes = cut > 0 ? cut : bytes;
        fprintf(out, "%.*s\n", (int)bytes, text);
        text += bytes + strspn(text + bytes, " ");
        if (!*text)
            return;
        pad(out, indent);
        room = PAGE_COLUMNS - indent;
    }
}

struct layout {
    const struct table *table;
    size_t *widths;
    size_t key_width;
    bool keys_apart; /* Too wide to align: long ones get a line of their own. */
    bool colour;
};

static void write_keys(FILE *out, const struct layout *layout, size_t row)
{
    const struct table *table = layout->table;
    char *keys = NULL;
    for (size_t column = 0; column < table->key_columns; column++) {
        const char *cell = table_at(table, row, column);
        size_t padding =
            layout->keys_apart
                ? 0
                : layout->widths[column] - text_width(cell, strlen(cell));
        text_append(&keys, "  ", "%s%*s", cell, (int)padding, "");
    }
    size_t width = keys ? text_width(keys, strlen(keys)) : 0;
    if (width > layout->key_width) {
        text_wrap(out, "", GAP_COLUMNS, keys);
        width = 0;
    } else if (keys) {
        fputs(keys, out);
    }
    pad(out, layout->key_width - width);
    free(keys);
}

static void write_row(FILE *out, const struct layout *layout, size_t row,
                      size_t first, size_t end)
{
    const struct table *table = layout->table;
    bool styled =
        layout->colour && (row == 0 || table_row_is_strong(table, row));
    if (styled)
        fputs(BOLD, out);
    write_keys(out, layout, row);
    while (end > first + 1 && !*table_at(table, row, end - 1))
        end--;
    for (size_t column = first; column < end; column++) {
        char *cell = text_elide(table_at(table, row, column), MAX_CELL_COLUMNS);
        pad(out, GAP_COLUMNS + layout->widths[column] -
                     text_width(cell, strlen(cell)));
        fputs(cell, out);
        free(cell);
    }
    fputs(styled ? PLAIN "\n" : "\n", out);
}

static struct layout measure(const struct table *table, bool colour)
{
    struct layout layout = {table, memory_new(table->columns, sizeof(size_t)),
                            .colour = colour};
    size_t value_width = 0;
    for (size_t column = 0; column < table->columns; column++) {
        size_t width = 0;
        for (size_t row = 0; row < table_rows(table); row++) {
            const char *cell = table_at(table, row, column);
            width = GREATER(width, text_width(cell, strlen(cell)));
        }
        if (column < table->key_columns) {
            layout.key_width += width + (column > 0 ? GAP_COLUMNS : 0);
        } else {
            width = LESSER(width, MAX_CELL_COLUMNS);
            value_width += GAP_COLUMNS + width;
        }
        layout.widths[column] = width;
    }
    layout.keys_apart = layout.key_width > MAX_KEY_COLUMNS &&
                        layout.key_width + value_width > PAGE_COLUMNS;
    if (layout.keys_apart)
        layout.key_width =
            PAGE_COLUMNS -
            LESSER(value_width, PAGE_COLUMNS - MAX_KEY_COLUMNS / 2);
    return layout;
}

/* Columns that do not fit go in a further table, under the same keys. */
static void write_table(FILE *out, const struct table *table, bool colour)
{
    struct layout layout = measure(table, colour);
    for (size_t first = table->key_columns, end; first < table->columns;
         first = end) {
        size_t width = layout.key_width + GAP_COLUMNS + layout.widths[first];
        for (end = first + 1;
             end < table->columns &&
             width + GAP_COLUMNS + layout.widths[end] <= PAGE_COLUMNS;
             end++)
            width += GAP_COLUMNS + layout.widths[end];
        if (first > table->key_columns)
            fputc('\n', out);
        for (size_t row = 0; row < table_rows(table); row++)
            write_row(out, &layout, row, first, end);
    }
    free(layout.widths);
}

static void write_block(FILE *out, const struct block *block, bool colour)
{
    const char *style =
        block->kind == BLOCK_FAILURE                                   ? RED
        : block->kind == BLOCK_HEADING || block->kind == BLOCK_FINDING ? BOLD
                                                                       : NULL;
    if (colour && style)
        fputs(style, out);
    if (block->kind == BLOCK_CODE)
        fprintf(out, "    %s\n",
                block->text); /* Whole, so that it can be pasted. */
    else if (block->text)
        text_wrap(out, "", block->kind == BLOCK_FAILURE ? GAP_COLUMNS : 0,
                  block->text);
    if (colour && style)
        fputs(PLAIN, out);
    if (block->kind == BLOCK_TABLE)
        write_table(out, &block->table, colour);
}

void text_render(FILE *out, const struct document *document, bool colour)
{
    for (size_t i = 0; i < document->block_count; i++) {
        const struct block *block = &document->blocks[i];
        if (i > 0 &&
            (block->kind == BLOCK_TABLE || block->kind == BLOCK_HEADING ||
             block[-1].kind == BLOCK_TABLE))
            fputc('\n', out);
        write_block(out, block, colour);
    }
}

static void write_text(FILE *out, const struct report *report)
{
    struct document document = {0};
    outline_body(&document, report);
    view_setting(&document, report);
    text_render(out, &document, report->style.colour);
    document_release(&document);
}

static void write_warnings(FILE *out, const struct report *report)
{
    struct document document = {0};
    view_warnings(&document, report);
    text_render(out, &document, false);
    document_release(&document);
}

const struct format format_warnings = {"warnings", NULL, write_warnings,
                                       .may_be_short = true};

const struct format format_text = {"text", ".txt", write_text,
                                   .may_be_short = true};
