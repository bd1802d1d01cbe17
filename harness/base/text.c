#include "harness/base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wordexp.h>

#include "harness/base/memory.h"

char *text_vformat(const char *format, va_list args)
{
    char *text = NULL;
    return memory_checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *text_copy(const char *text)
{
    return text ? memory_checked(strdup(text)) : NULL;
}

void text_replace(char **slot, const char *text)
{
    char *copy = text_copy(text);
    free(*slot);
    *slot = copy;
}

char *text_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = text_vformat(format, args);
    va_end(args);
    return text;
}

void text_append(char **text, const char *separator, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *tail = text_vformat(format, args);
    va_end(args);
    char *head = *text;
    *text =
        text_format("%s%s%s", head ? head : "", head ? separator : "", tail);
    free(head);
    free(tail);
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

struct glyph {
    size_t bytes, columns;
};

/* What the locale cannot decode takes one column. */
static struct glyph glyph_at(const char *text)
{
    struct glyph glyph = {1, 1};
    while ((text[glyph.bytes] & 0xc0) == 0x80)
        glyph.bytes++;
    wchar_t wide;
    if (mbrtowc(&wide, text, glyph.bytes, &(mbstate_t){0}) == glyph.bytes &&
        wcwidth(wide) >= 0)
        glyph.columns = (size_t)wcwidth(wide);
    return glyph;
}

size_t text_width(const char *text, size_t bytes)
{
    size_t columns = 0;
    for (size_t at = 0; at < bytes;) {
        struct glyph glyph = glyph_at(text + at);
        columns += glyph.columns;
        at += glyph.bytes;
    }
    return columns;
}

size_t text_prefix_bytes(const char *text, size_t columns)
{
    size_t bytes = 0;
    while (text[bytes]) {
        struct glyph glyph = glyph_at(text + bytes);
        if (glyph.columns > columns)
            break;
        columns -= glyph.columns;
        bytes += glyph.bytes;
    }
    return bytes;
}

char *text_elide(const char *text, size_t columns)
{
    size_t width = text_width(text, strlen(text));
    if (width <= columns)
        return text_copy(text);
    /* More of the end: that is where SPECs and paths differ. */
    size_t head = columns / 3, tail_columns = columns - head - 1;
    const char *tail = text + text_prefix_bytes(text, width - tail_columns);
    if (text_width(tail, strlen(tail)) > tail_columns)
        tail += glyph_at(tail).bytes;
    return text_format("%.*s…%s", (int)text_prefix_bytes(text, head), text,
                       tail);
}

size_t text_control_bytes(const char *text)
{
    unsigned char first = (unsigned char)text[0];
    if (first == 0xc2 && (text[1] & 0xe0) == 0x80)
        return 2; /* U+0080 to U+009F */
    return first != 0 && (first < ' ' || first == 0x7f);
}

char *text_blank_controls(char *text)
{
    for (char *at = text; at && *at; at++)
        memset(at, ' ', text_control_bytes(at));
    return text;
}

const char *text_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *text_shell_quote(const char *word)
{
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("-_=+:,./%@", *at);
    if (plain)
        return text_copy(word);

    char *quoted = memory_new(4 * strlen(word) + 3, 1);
    char *end = stpcpy(quoted, "'");
    for (const char *at = word; *at; at++) {
        if (*at == '\'')
            end = stpcpy(end, "'\\''");
        else
            *end++ = *at;
    }
    *end = '\'';
    return quoted;
}

void words_add(struct words *words, const char *format, ...)
{
    words->items = memory_checked(
        reallocarray(words->items, words->count + 2, sizeof(char *)));
    va_list args;
    va_start(args, format);
    words->items[words->count++] = text_vformat(format, args);
    va_end(args);
    words->items[words->count] = NULL;
}

void words_add_all(struct words *words, const struct words *more)
{
    for (size_t i = 0; i < more->count; i++)
        words_add(words, "%s", more->items[i]);
}

static char **find_assignment(const struct words *words, const char *name,
                              size_t length)
{
    for (size_t i = 0; i < words->count; i++)
        if (strncmp(words->items[i], name, length) == 0 &&
            words->items[i][length] == '=')
            return &words->items[i];
    return NULL;
}

const char *words_value(const struct words *words, const char *name)
{
    char **found = find_assignment(words, name, strlen(name));
    return found ? *found + strlen(name) + 1 : NULL;
}

void words_set(struct words *words, const char *assignment)
{
    char **found = find_assignment(words, assignment, strcspn(assignment, "="));
    if (found) {
        free(*found);
        *found = text_copy(assignment);
    } else {
        words_add(words, "%s", assignment);
    }
}

void words_split(struct words *words, const char *text, const char *separators)
{
    char *copy = text_copy(text);
    for (char *rest = copy; rest;)
        words_add(words, "%s", text_trim(strsep(&rest, separators)));
    free(copy);
}

char *words_quote(const struct words *words)
{
    char *line = NULL;
    for (size_t i = 0; i < words->count; i++) {
        char *quoted = text_shell_quote(words->items[i]);
        text_append(&line, " ", "%s", quoted);
        free(quoted);
    }
    return line;
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){0};
}

const char *text_foreign_form(const char *start)
{
    if (text_starts_with(start, "\xff\xfe") ||
        text_starts_with(start, "\xfe\xff"))
        return "this is UTF-16, as PowerShell's > writes; save it as UTF-8";
    if (text_starts_with(start, "PK\3\4"))
        return "this is an archive; unzip it, and give the file inside";
    if (text_starts_with(start, "\x1f\x8b"))
        return "this is an archive; gunzip it, and give the file inside";
    return NULL;
}

const char *text_shell_step(const char *at, char *quote)
{
    if (*at == '\\' && at[1] && *quote != '\'')
        return at + 2;
    if (*at == *quote)
        *quote = '\0';
    else if (!*quote && (*at == '\'' || *at == '"'))
        *quote = *at;
    return at + 1;
}

size_t text_shell_code_bytes(const char *line)
{
    const char *at = line;
    char quote = '\0';
    for (bool starts_word = true; *at && !(*at == '#' && starts_word);
         at = text_shell_step(at, &quote))
        starts_word = !quote && isblank((unsigned char)*at);
    return (size_t)(at - line);
}

/* wordexp would take these from gcbench's own command line. */
static bool has_arguments(const char *line)
{
    char quote = '\0';
    for (const char *at = line; *at; at = text_shell_step(at, &quote)) {
        const char *name = at + 1 + (at[1] == '{');
        if (*at == '$' && quote != '\'' && *name &&
            strchr("0123456789@*#", *name))
            return true;
    }
    return false;
}

bool words_expand(struct words *words, const char *command)
{
    wordexp_t expanded;
    char *code =
        memory_checked(strndup(command, text_shell_code_bytes(command)));
    bool is_expanded =
        !has_arguments(code) && wordexp(code, &expanded, WRDE_NOCMD) == 0;
    free(code);
    if (!is_expanded)
        return false;
    for (size_t i = 0; i < expanded.we_wordc; i++)
        words_add(words, "%s", expanded.we_wordv[i]);
    wordfree(&expanded);
    return true;
}

bool line_buffer_fill(struct line_buffer *line, const char **rest)
{
    for (; **rest && **rest != '\n'; ++*rest)
        if (line->bytes + 1 < sizeof line->text)
            line->text[line->bytes++] = **rest;
    if (!**rest)
        return false;
    ++*rest;
    line->text[line->bytes] = '\0';
    line->bytes = 0;
    return true;
}
