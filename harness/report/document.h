/* A report before it has a format: headings, sentences and tables of plain
 * text. Views fill one in; text, Markdown and HTML each render it, and are
 * the only places that escape anything. */
#ifndef GCBENCH_REPORT_DOCUMENT_H
#define GCBENCH_REPORT_DOCUMENT_H

#include "harness/base/text.h"

enum block_kind {
    BLOCK_HEADING,
    BLOCK_TEXT,
    BLOCK_FINDING,
    BLOCK_FAILURE,
    BLOCK_CODE,
    BLOCK_TABLE
};

struct table {
    size_t columns;
    size_t key_columns; /* The first few, which name a row. */
    struct words cells; /* Row by row, the header first. */
    size_t *strong_rows;
    size_t strong_count;
};

struct block {
    enum block_kind kind;
    char *text; /* A table's title, if it has one. */
    struct table table;
};

struct document {
    struct block *blocks;
    size_t block_count;
};

PRINTF_LIKE(3)
void document_add(struct document *document, enum block_kind kind,
                  const char *format, ...);

/* Takes over `table`. Columns that are empty in every row are dropped, and so
 * is a table with nothing but keys. `title` may be NULL. */
void document_add_table(struct document *document, const char *title,
                        struct table *table);
void document_release(struct document *document);

/* The first block of a kind, or NULL. */
const struct block *document_find(const struct document *document,
                                  enum block_kind kind);

/* Keys come before other columns, and all columns before any cell. */
void table_key(struct table *table, const char *title);
PRINTF_LIKE(2) void table_column(struct table *table, const char *format, ...);
PRINTF_LIKE(2) void table_cell(struct table *table, const char *format, ...);
void table_text(struct table *table, const char *text);

/* Adds a column for each of a comma-separated list of titles. */
void table_columns(struct table *table, const char *titles);

/* Makes the row about to be added stand out. */
void table_mark_next_row(struct table *table);
bool table_row_is_strong(const struct table *table, size_t row);

/* Row 0 is the header. */
static inline size_t table_rows(const struct table *table)
{
    return table->columns ? table->cells.count / table->columns : 0;
}

static inline const char *table_at(const struct table *table, size_t row,
                                   size_t column)
{
    return table->cells.items[row * table->columns + column];
}

#endif
