#include "harness/resolve/spec_list.h"

#include <ctype.h>
#include <strings.h>
#include <unistd.h>

#include "harness/base/suggest.h"
#include "harness/resolve/spec.h"

/* The SPECs that one name and its keys stand for. */
struct sweep {
    struct words stems; /* Each without the last part. */
    struct words lasts; /* The forms of that part: a name, or KEY=VALUE. */
    size_t most;
};

/* Joins each stem to each form of the last part. */
static void close_part(struct sweep *sweep)
{
    struct words joined = {0};
    if (sweep->stems.count == 0)
        words_add_all(&joined, &sweep->lasts);
    for (size_t i = 0; i < sweep->stems.count; i++)
        for (size_t j = 0;
             j < sweep->lasts.count && joined.count <= sweep->most; j++)
            words_add(&joined, "%s:%s", sweep->stems.items[i],
                      sweep->lasts.items[j]);
    words_free(&sweep->stems);
    words_free(&sweep->lasts);
    *sweep = (struct sweep){.stems = joined, .most = sweep->most};
}

static void close_sweep(struct words *specs, struct sweep *sweep)
{
    close_part(sweep);
    words_add_all(specs, &sweep->stems);
    words_free(&sweep->stems);
    sweep->stems = (struct words){0};
}

/* A word this short, such as "g1" or "2x", is near too many names. */
enum { SHORT_VALUE_LETTERS = 3 };

/* A mistyped name counts too, so that it gets its suggestion. */
static bool names_allocator(const char *word)
{
    struct suggestion nearest = {word};
    for (size_t i = 0; catalog[i]; i++)
        suggest_offer(&nearest, catalog[i]->name);
    bool is_mistyped = nearest.name && strlen(word) > SHORT_VALUE_LETTERS;
    return catalog_find(word) || spec_name_is_path(word) ||
           strcasecmp(word, "all") == 0 || is_mistyped;
}

/* Not of as=, which would label nothing, nor of env=, whose values are hidden
 * only where they follow their name. */
static bool is_further_value(const struct sweep *sweep, const char *word)
{
    if (sweep->stems.count == 0 || !*word || strchr(word, '=') ||
        names_allocator(word))
        return false;
    const char *key = sweep->lasts.items[0];
    size_t length = strcspn(key, "= ");
    return strchr(key, '=') && strncasecmp(key, "as", length) != 0 &&
           strncasecmp(key, "env", length) != 0;
}

void spec_list_expand(struct words *specs, const char *list, size_t most)
{
    struct words items = {0};
    struct sweep sweep = {.most = most};
    spec_split(&items, list, ',');
    for (size_t i = 0; i < items.count; i++) {
        struct words parts = {0};
        spec_split(&parts, items.items[i], ':');
        if (is_further_value(&sweep, parts.items[0])) {
            const char *key = sweep.lasts.items[0];
            words_add(&sweep.lasts, "%.*s=%s", (int)strcspn(key, "="), key,
                      parts.items[0]);
        } else {
            close_sweep(specs, &sweep);
            words_add(&sweep.lasts, "%s", parts.items[0]);
        }
        for (size_t j = 1; j < parts.count; j++) {
            close_part(&sweep);
            words_add(&sweep.lasts, "%s", parts.items[j]);
        }
        words_free(&parts);
    }
    close_sweep(specs, &sweep);
    words_free(&items);
}

static bool is_key(const char *part)
{
    size_t length = 0;
    while (isalnum((unsigned char)part[length]) ||
           (part[length] && strchr("_- ", part[length])))
        length++;
    return length > 0 && part[length] == '=';
}

bool spec_list_check(const char *list, struct error *err)
{
    struct brief variable = {""};
    for (const char *at = list, *end; *at; at = end + (*end != '\0')) {
        for (end = at; *end && !strchr(":,", *end); end++)
            end += *end == '\\' && end[1];
        struct brief part = brief_format("%.*s", (int)(end - at), at);
        char *text = text_trim(part.text), *value = strchr(text, '=');
        bool is_path = end - at >= (ptrdiff_t)sizeof part.text ||
                       strstr(text, ".so") || access(text, F_OK) == 0;
        bool is_name =
            is_path || (!spec_name_is_path(text) && names_allocator(text));
        if (*variable.text && !(at[-1] == ':' ? is_key(text) : is_name))
            return error_set(err,
                             "the value of env=%s seems to hold a '%c'; write "
                             "that as '\\%c'",
                             variable.text, at[-1], at[-1]);
        *variable.text = '\0';
        if (!value)
            continue;
        *value++ = '\0';
        if (strcasecmp(text_trim(text), "env") == 0)
            variable = brief_format(
                "%.*s", strchr(value, '=') ? (int)strcspn(value, "=") : 0,
                value);
        else if (!units_check_list(brief_format("%s=", text).text,
                                   strchr(at, '=') + 1, err))
            return false;
    }
    return true;
}
