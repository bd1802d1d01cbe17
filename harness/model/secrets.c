#include "harness/model/secrets.h"

#include <ctype.h>
#include <regex.h>
#include <strings.h>

#include "allocators/catalog.h"
#include "harness/base/memory.h"
#include "harness/workload/workload.h"

#define PLACEHOLDER "hidden-"
#define SPACES " \t\r\n"

/* A shorter value would be found in words that have nothing to do with it. */
enum { SHORTEST_ECHO = 4, MOST_NESTING = 8 };

enum pattern {
    SECRET_NAME,
    LINE_OPTION,
    USER_OPTION,
    HEADER,
    ENV_KEY,
    URL_PASSWORD,
    INNER_NAME,
    PATTERN_COUNT
};

/* The parts of a match are its groups. */
static bool matches(enum pattern pattern, const char *text, regmatch_t parts[4])
{
    static const char *const sources[] = {
        [SECRET_NAME] = "passw|passphrase|passcode|secret|credential|bearer|"
                        "token([^a-z]|$)|"
                        "(pass|[^d]pwd|-pwd|key|auth|authorization|cookie|"
                        "signature|[-_](pw|pat|sig|dsn))$",
        [LINE_OPTION] =
            "^(-[a-z]*c|--(load|ready|prepare|conclude|wrapper|command))$",
        [USER_OPTION] = "^(-u|--user|--proxy-user)$",
        [HEADER] = "^(-H)?([a-z][-_a-z0-9]*): *[^ /]",
        [ENV_KEY] = ": *env *= *([^=:,]*)=((\\\\.|[^:,])*)",
        [URL_PASSWORD] = "://[^/:@" SPACES "]*:([^" SPACES "]+)@",
        [INNER_NAME] = "[?&;,:]([-_.a-z0-9]+)=([^&;" SPACES "]+)"};
    static regex_t compiled[PATTERN_COUNT];
    static bool is_compiled[PATTERN_COUNT];
    if (!is_compiled[pattern] && regcomp(&compiled[pattern], sources[pattern],
                                         REG_EXTENDED | REG_ICASE) != 0)
        memory_checked(NULL);
    is_compiled[pattern] = true;
    return regexec(&compiled[pattern], text, parts ? 4 : 0, parts, 0) == 0;
}

static char *part_of(const char *text, regmatch_t part)
{
    return text_format("%.*s", (int)(part.rm_eo - part.rm_so),
                       text + part.rm_so);
}

struct secrets *secrets_of_process(void)
{
    static struct secrets own;
    return &own;
}

void secrets_release(struct secrets *secrets)
{
    words_free(&secrets->hidden);
    words_free(&secrets->echoes);
    text_replace(&secrets->pasted_name, NULL);
}

bool secrets_has_placeholder(const char *text)
{
    const char *at = strstr(text, PLACEHOLDER);
    return at && (isdigit((unsigned char)at[strlen(PLACEHOLDER)]) ||
                  secrets_has_placeholder(at + 1));
}

static void add_echo(struct secrets *secrets, const char *value)
{
    if (strlen(value) >= SHORTEST_ECHO)
        words_add(&secrets->echoes, "%s", value);
}

/* A program may print the value without a SPEC's escapes, or a header's without
 * its "Bearer". */
static void add_echoes(struct secrets *secrets, const char *value)
{
    add_echo(secrets, value);
    struct words pieces = {0};
    words_split(&pieces, value, "\\" SPACES);
    for (size_t i = 0; pieces.count > 1 && i < pieces.count; i++)
        add_echo(secrets, pieces.items[i]);
    words_free(&pieces);
}

/* As in gcbench's own --key=identity. */
static bool is_workloads_choice(const char *name, const char *value)
{
    for (const struct workload *const *each = workload_list; *each; each++) {
        const struct param *param =
            param_find((*each)->params, name + strspn(name, "-"));
        for (size_t i = 0; param && param->choices && param->choices[i]; i++)
            if (strncasecmp(value, param->choices[i], strcspn(value, ", ")) ==
                0)
                return true;
    }
    return false;
}

/* One with four digits is a digest from an old file, by which a guess could be
 * checked. */
static bool is_hidden_already(const char *value)
{
    return text_starts_with(value, PLACEHOLDER) &&
           strspn(value + strlen(PLACEHOLDER), "0123456789abcdef") < 4;
}

static struct brief placeholder(struct secrets *secrets, const char *name,
                                const char *value)
{
    if (text_starts_with(value, PLACEHOLDER))
        text_replace(&secrets->pasted_name, name);
    if (is_hidden_already(value))
        return brief_format("%s", value);
    size_t number = 1;
    for (size_t i = 0; i < secrets->hidden.count; i++) {
        const char *earlier =
            words_value(&(struct words){&secrets->hidden.items[i], 1}, name);
        if (text_equal(earlier, value))
            return brief_format(PLACEHOLDER "%zu", number);
        number += earlier != NULL;
    }
    words_add(&secrets->hidden, "%s=%s", name, value);
    add_echoes(secrets, value);
    return brief_format(PLACEHOLDER "%zu", number);
}

/* `word`, with what follows its first `kept` bytes hidden. */
static char *hide_end(struct secrets *secrets, const char *name,
                      const char *word, size_t kept)
{
    /* A shell's variable names a secret without showing it. */
    if (!word[kept] || is_workloads_choice(name, word + kept) ||
        (word[kept] == '$' &&
         strchr("{(_ABCDEFGHIJKLMNOPQRSTUVWXYZ", word[kept + 1]) &&
         !strchr(word + kept + 1, '$')))
        return text_copy(word);
    return text_format("%.*s%s", (int)kept, word,
                       placeholder(secrets, name, word + kept).text);
}

char *secrets_hide_variable(struct secrets *secrets, const char *assignment)
{
    size_t length = strcspn(assignment, "=");
    if (!assignment[length] || catalog_reader_of(assignment))
        return text_copy(assignment);
    char *name = text_format("%.*s", (int)length, assignment);
    char *shown =
        text_format("%s=%s", name,
                    placeholder(secrets, name, assignment + length + 1).text);
    free(name);
    return shown;
}

static bool must_hide(enum pattern pattern, const char *name)
{
    if (pattern == ENV_KEY)
        return !catalog_reader_of(brief_format("%s=", name).text);
    return pattern == URL_PASSWORD || matches(SECRET_NAME, name, NULL);
}

/* A copy in which a fork's places cannot be taken for the end of a password. */
static char *mask_places(const char *text)
{
    static const char *const places[] = {"@PORT@", "@DIR@"};
    char *masked = text_copy(text);
    for (size_t i = 0; i < COUNT_OF(places); i++)
        for (char *at = masked; (at = strstr(at, places[i]));)
            memset(at, '_', strlen(places[i]));
    return masked;
}

/* Hides the value of each match of `pattern` within `*word`. */
static void hide_matches(struct secrets *secrets, enum pattern pattern,
                         char **word)
{
    char *shown = NULL;
    const char *rest = *word;
    char *masked = mask_places(*word);
    for (regmatch_t parts[4];
         matches(pattern, masked + (rest - *word), parts);) {
        regmatch_t span = parts[pattern == URL_PASSWORD ? 1 : 2];
        char *name = pattern == URL_PASSWORD ? text_copy("a URL's password")
                                             : part_of(rest, parts[1]);
        char *value = part_of(rest, span);
        bool hides =
            must_hide(pattern, name) &&
            !(pattern == INNER_NAME && text_starts_with(value, PLACEHOLDER));
        text_append(&shown, "", "%.*s%s", (int)span.rm_so, rest,
                    hides ? placeholder(secrets, name, text_trim(value)).text
                          : "");
        rest += hides ? span.rm_eo : span.rm_so;
        free(name);
        free(value);
    }
    text_append(&shown, "", "%s", rest);
    free(masked);
    free(*word);
    *word = shown;
}

/* The end of the shell's word that starts at `at`. Its text without quotes goes
 * to `plain`. */
static const char *read_shell_word(const char *at, char *plain)
{
    for (char quote = 0; *at && (quote || !strchr(SPACES ";|&<>()", *at));
         at++) {
        if (*at == '\\' && at[1] && quote != '\'' && !strchr(":,", at[1]))
            *plain++ = *++at;
        else if (*at == quote)
            quote = 0;
        else if (!quote && strchr("'\"", *at) && strchr(at + 1, *at))
            quote = *at;
        else
            *plain++ = *at;
    }
    *plain = '\0';
    return at;
}

static char *hide_word(struct secrets *secrets, const char *word,
                       const char *before, int depth);

static char *hide_line(struct secrets *secrets, const char *line, int depth)
{
    size_t bytes = strlen(line) + 1;
    char *plain = memory_new(bytes, 1), *before = text_copy(""), *shown = NULL;
    const char *copied = line;
    for (const char *at = line, *end; *at; at = end + (end == at)) {
        end = read_shell_word(at, plain);
        if (end == at)
            continue;
        char *hidden = hide_word(secrets, plain, before, depth + 1);
        if (!text_equal(hidden, plain)) {
            bool was_quoted = strlen(plain) != (size_t)(end - at);
            char *quoted =
                was_quoted ? text_shell_quote(hidden) : text_copy(hidden);
            text_append(&shown, "", "%.*s%s", (int)(at - copied), copied,
                        quoted);
            copied = end;
            free(quoted);
        }
        text_replace(&before, plain);
        free(hidden);
    }
    text_append(&shown, "", "%s", copied);
    free(plain);
    free(before);
    return shown;
}

/* For a word that is not wholly the value of the option before it; NULL if it
 * starts with no name. */
static char *hide_after_name(struct secrets *secrets, const char *word,
                             int depth)
{
    regmatch_t parts[4];
    bool is_header = matches(HEADER, word, parts);
    size_t length = strcspn(word, "=:/?" SPACES);
    if (!is_header && word[length] != '=')
        return NULL;
    char *name = is_header ? part_of(word, parts[2])
                           : text_format("%.*s", (int)length, word);
    char *shown = NULL;
    if (matches(SECRET_NAME, name, NULL)) {
        shown = hide_end(secrets, name, word,
                         is_header ? (size_t)parts[0].rm_eo - 1 : length + 1);
    } else if (!is_header && (*name == '-' || !strpbrk(word, SPACES))) {
        char *value = hide_word(secrets, word + length + 1, name, depth + 1);
        shown = text_format("%s=%s", name, value);
        free(value);
    }
    free(name);
    return shown;
}

static char *hide_word(struct secrets *secrets, const char *word,
                       const char *before, int depth)
{
    bool follows_option = *before == '-' && !strchr(before, '=');
    if (depth > 2 * MOST_NESTING)
        return hide_end(secrets, before, word, strcspn(word, "=:"));
    if (follows_option && *word != '-' && matches(SECRET_NAME, before, NULL))
        return hide_end(secrets, before, word, 0);
    if (matches(USER_OPTION, before, NULL) && strchr(word, ':') &&
        !strstr(word, "://"))
        return hide_end(secrets, before, word, strcspn(word, ":") + 1);
    if (matches(LINE_OPTION, before, NULL))
        return hide_line(secrets, word, depth);

    char *shown = hide_after_name(secrets, word, depth);
    if (shown)
        return shown;
    shown = text_copy(word);
    hide_matches(secrets, URL_PASSWORD, &shown);
    hide_matches(secrets, ENV_KEY, &shown);
    hide_matches(secrets, INNER_NAME, &shown);
    if (!strpbrk(shown, SPACES))
        return shown;
    char *line = hide_line(secrets, shown, depth);
    free(shown);
    return line;
}

char *secrets_hide_word(struct secrets *secrets, const char *word)
{
    return hide_word(secrets, word, "", 0);
}

char *secrets_hide_line(struct secrets *secrets, const char *line)
{
    return hide_line(secrets, line, 0);
}

char *secrets_hide_words(struct secrets *secrets, const struct words *words)
{
    char *line = words_quote(words),
         *shown = hide_line(secrets, line ? line : "", 0);
    free(line);
    return shown;
}

void secrets_learn(struct secrets *secrets, char *const *arguments,
                   char *const *environment)
{
    for (size_t i = 1; arguments[0] && arguments[i]; i++) {
        bool had_pasted = secrets->pasted_name;
        free(hide_word(secrets, arguments[i], arguments[i - 1], 0));
        if (!had_pasted && !strstr(arguments[i], PLACEHOLDER))
            text_replace(&secrets->pasted_name, NULL);
    }
    /* These are never shown, and so take no numbers. */
    struct secrets inherited = {0};
    for (; *environment; environment++)
        free(secrets_hide_word(&inherited, *environment));
    words_add_all(&secrets->echoes, &inherited.echoes);
    secrets_release(&inherited);
}

void secrets_scrub(struct secrets *secrets, char **message)
{
    if (!*message)
        return;
    size_t length = strlen(*message);
    bool *is_secret = memory_new(length + 1, sizeof *is_secret);
    for (size_t i = 0; i < secrets->echoes.count; i++) {
        const char *echo = secrets->echoes.items[i];
        for (const char *at = *message; (at = strstr(at, echo)); at++)
            memset(is_secret + (at - *message), true, strlen(echo));
    }
    char *shown = memory_new(length + 1, 1), *end = shown;
    for (size_t i = 0; i < length; i++) {
        if (!is_secret[i])
            *end++ = (*message)[i];
        else if (!is_secret[i + 1])
            end = stpcpy(end, "****");
    }
    hide_matches(secrets, URL_PASSWORD, &shown);
    free(is_secret);
    free(*message);
    *message = shown;
}

static char *hide_member(struct secrets *secrets, const char *key,
                         const char *text)
{
    static const char *const line_keys[] = {"command_line", "work_arguments",
                                            "command",      "load",
                                            "prepare",      "conclude"};
    for (size_t i = 0; i < COUNT_OF(line_keys); i++)
        if (text_equal(key, line_keys[i]))
            return secrets_hide_line(secrets, text);
    if (text_equal(key, "env"))
        return secrets_hide_variable(secrets, text);
    if (!text_equal(key, "message"))
        return secrets_hide_word(secrets, text);
    char *message = text_copy(text);
    hide_matches(secrets, ENV_KEY, &message);
    secrets_scrub(secrets, &message);
    return message;
}

static void hide_in_json(struct secrets *secrets, const char *parent_key,
                         json_t *json)
{
    const char *key, *text = json_string_value(json);
    size_t index;
    json_t *value;
    void *next;
    if (text && (strpbrk(text, "=:-") || text_equal(parent_key, "message"))) {
        char *shown = hide_member(secrets, parent_key, text);
        json_string_set(json, shown);
        free(shown);
    }
    json_array_foreach (json, index, value)
        hide_in_json(secrets, parent_key, value);
    json_object_foreach_safe (json, next, key, value) {
        char *shown = text_equal(parent_key, "inputs") ? text_copy(key) : NULL;
        secrets_scrub(secrets, &shown);
        /* The digest of a file that is a secret. */
        if (shown && !text_equal(shown, key))
            json_object_del(json, key);
        else
            hide_in_json(secrets, key, value);
        free(shown);
    }
}

void secrets_hide_in_result(json_t *result)
{
    struct secrets secrets = {0};
    hide_in_json(&secrets, "", result);
    secrets_release(&secrets);
}
