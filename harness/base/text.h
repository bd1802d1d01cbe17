/* Strings and lists of strings for the driver. The caller frees results. */
#ifndef GCBENCH_BASE_TEXT_H
#define GCBENCH_BASE_TEXT_H

#include <stdarg.h>
#include <string.h>

#include "harness/base/common.h"

/* NULL stays NULL. */
char *text_copy(const char *text);

/* Frees `*slot`, and puts a copy of `text` there. */
void text_replace(char **slot, const char *text);

PRINTF_LIKE(1)
char *text_format(const char *format, ...) __attribute__((returns_nonnull));

char *text_vformat(const char *format, va_list args)
    __attribute__((returns_nonnull, format(printf, 1, 0)));

/* Appends to `*text`, after `separator` unless `*text` is NULL. */
PRINTF_LIKE(3)
void text_append(char **text, const char *separator, const char *format, ...);

/* Two NULLs are equal. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);

/* Cuts white space from both ends, in place. */
char *text_trim(char *text);

/* UTF-8 text is measured in a terminal's columns. */
size_t text_width(const char *text, size_t bytes);
size_t text_prefix_bytes(const char *text, size_t columns);

/* A copy of at most `columns`, with an ellipsis for its middle. */
char *text_elide(const char *text, size_t columns);

/* The length of the control character that `text` starts with, or 0. */
size_t text_control_bytes(const char *text);

/* Makes them spaces, in place, so that they cannot move a cursor. NULL stays
 * NULL. */
char *text_blank_controls(char *text);

/* The part of `path` after its last slash. */
const char *text_file_name(const char *path);

/* `word` as a POSIX shell must be given it to read it back unchanged. */
char *text_shell_quote(const char *word);

/* Passes one character of a line for the shell, or one that is escaped.
 * `*quote` is the quotation mark that is open; it starts as none, a NUL. */
const char *text_shell_step(const char *at, char *quote);

/* The length of such a line without its comment. */
size_t text_shell_code_bytes(const char *line);

/* Owns its items, and keeps a NULL after them, as exec wants. */
struct words {
    char **items;
    size_t count;
};

PRINTF_LIKE(2) void words_add(struct words *words, const char *format, ...);
void words_add_all(struct words *words, const struct words *more);

/* For words of the form NAME=VALUE: the value of `name`, or NULL; and adding
 * one in place of any with the same name. */
const char *words_value(const struct words *words, const char *name);
void words_set(struct words *words, const char *assignment);

/* Adds the trimmed pieces between separators, empty ones too. */
void words_split(struct words *words, const char *text, const char *separators);

/* Adds the words of one command as a shell would make them. False if it has a
 * pipe, a redirection, a $1 or the like. */
bool words_expand(struct words *words, const char *command);

/* One shell command line. */
char *words_quote(const struct words *words);
void words_free(struct words *words);

/* Some editors put this before UTF-8 text. */
#define TEXT_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* What to tell someone whose file starts as UTF-16 or an archive does; else
 * NULL. */
const char *text_foreign_form(const char *start);

/* Gathers lines from text that comes in pieces. A long line is cut. */
struct line_buffer {
    char text[512];
    size_t bytes;
};

/* Takes from `*rest` up to a newline. True if `text` is now a whole line. */
bool line_buffer_fill(struct line_buffer *line, const char **rest);

#endif
