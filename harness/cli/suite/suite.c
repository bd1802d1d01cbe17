#include "harness/cli/suite/suite.h"

#include <ctype.h>
#include <libgen.h>
#include <stdio.h>
#include <strings.h>

#include "harness/cli/options.h"
#include "harness/model/secrets.h"
#include "harness/program/check.h"
#include "harness/program/score_option.h"
#include "harness/resolve/install.h"

enum { LONGEST_NAME = 32, MOST_PROGRAMS = 1000, MOST_BYTES = 1 << 20 };

struct suite {
    struct options *options;
    const char *folder;
    struct words names;
    struct result
        scored; /* Holds the scores so far, to refuse a bad one here. */
};

static bool check_name(struct suite *suite, const char *name, struct error *err)
{
    bool is_plain =
        isalnum((unsigned char)*name) && strlen(name) <= LONGEST_NAME;
    for (const char *at = name; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("_-.+", *at);
    if (!is_plain || text_equal(name, PROGRAM_WORKLOAD_NAME))
        return error_set(err,
                         "'%.40s' cannot be a name; begin with up to %d "
                         "letters, digits and dashes",
                         name, LONGEST_NAME);
    for (size_t i = 0; i < suite->names.count; i++)
        if (strcasecmp(suite->names.items[i], name) == 0)
            return error_set(err, "an earlier line is named %s too; rename one",
                             name);
    words_add(&suite->names, "%s", name);
    return suite->names.count <= MOST_PROGRAMS ||
           error_set(err, "the limit is %d programs", MOST_PROGRAMS);
}

static bool is_assignment(const char *word)
{
    return word[strcspn(word, "=/")] == '=';
}

/* `words` are the command of the line `text`, and end with NULL. The line is
 * expanded again with the folder in it, so that a glob can match. */
static void set_command(struct program *program, char **words, const char *text)
{
    struct words written = {0}, located = {0};
    if (is_assignment(*words)) {
        words_add(&written, "env");
        words_add(&program->command, "env");
    }
    for (; *words; words++)
        words_add(&written, "%s", *words);
    program->text = secrets_hide_words(secrets_of_process(), &written);
    char *line = program_locate(program->folder, text, true);
    words_expand(&located, line);
    bool is_past_options = false;
    for (size_t i = 0; i < located.count; i++) {
        if (is_past_options)
            words_add(&program->command, "%s", located.items[i]);
        is_past_options |= text_equal(located.items[i], "--");
    }
    free(line);
    words_free(&written);
    words_free(&located);
}

static bool is_installed(char **words)
{
    while (words[1] && is_assignment(*words))
        words++;
    char *path = program_find(*words);
    free(path);
    return path != NULL;
}

static bool add_program(struct suite *suite, const char *name,
                        const struct options *line, char **command,
                        const char *text, struct error *err)
{
    struct options *options = suite->options;
    if (line->operands.count > 0)
        return error_set(err,
                         "unexpected word '%s'; between the name and -- there "
                         "can be only options",
                         line->operands.items[0]);
    if (line->steps.ready && !line->steps.load)
        return error_set(err, "--ready is for a server; give the work that it "
                              "should do as --load");
    for (size_t i = 0; i < line->scores.count; i++)
        if (!score_option_parse(&suite->scored, line->scores.items[i], err))
            return false;
    if (line->package && !is_installed(command)) {
        words_add(&options->skipped, "%s=%s", name, line->package);
        return true;
    }
    size_t index = options->plan.program_count;
    struct program *program =
        APPEND(options->plan.programs, options->plan.program_count);
    *program = (struct program){
        .name = text_copy(name),
        .folder = text_copy(suite->folder),
        .benchmark = index,
        .steps = line->steps,
        .warmup = line->plan.warmup,
        .iterations = line->plan.iterations,
        .first_score = options->scores.count,
        .score_count = line->scores.count,
        .ignores_failure = line->ignore_failure || options->ignore_failure,
        .checks_output = line->check_output || options->check_output};
    words_add_all(&options->scores, &line->scores);
    program->input = program_locate(program->folder, line->input, false);
    set_command(program, command, text);
    if (!program_check(program, err))
        return false;
    program->inputs = program_digest_inputs(program);
    return true;
}

static bool read_line(struct suite *suite, const char *text, struct error *err)
{
    struct words *kept = &suite->options->suite_words;
    size_t first = kept->count, dashes = first;
    if (!words_expand(kept, text))
        return error_set(
            err, "expected words as for a shell, with every quote closed; for "
                 "a pipe, a redirection or $1, write sh -c 'COMMAND'");
    while (dashes < kept->count && !text_equal(kept->items[dashes], "--"))
        dashes++;
    if (dashes == first || dashes + 1 >= kept->count)
        return error_set(err, "expected NAME [OPTION...] -- COMMAND [ARG...]");
    char **words = kept->items;
    struct options line;
    bool ok =
        options_parse(&line, suite->options->command, FOR_SUITE_LINE,
                      (int)(dashes - first), words + first, err) &&
        check_name(suite, words[first], err) &&
        add_program(suite, words[first], &line, words + dashes + 1, text, err);
    options_release(&line);
    return ok;
}

/* A line that ends with a backslash goes on in the next, unless that is in a
 * comment. */
static bool read_lines(struct suite *suite, char *text, struct error *err)
{
    const char *form = text_foreign_form(text);
    if (form)
        return error_set(err, "%s", form);
    if (text_starts_with(text, TEXT_BYTE_ORDER_MARK))
        text += strlen(TEXT_BYTE_ORDER_MARK);
    bool ok = true;
    for (size_t number = 0; ok && text;) {
        size_t first_number = number + 1;
        char *line = NULL;
        for (bool goes_on = true; goes_on && text; number++) {
            char *piece = text_trim(strsep(&text, "\n"));
            size_t length = strlen(piece);
            goes_on = length > 0 && piece[length - 1] == '\\';
            text_append(&line, " ", "%.*s", (int)(length - goes_on), piece);
            char *comment =
                strchr(piece, '#') ? line + text_shell_code_bytes(line) : NULL;
            if (comment && *comment) {
                *comment = '\0';
                goes_on = false;
            }
        }
        ok = !*text_trim(line) || read_line(suite, line, err) ||
             error_prefix(err, "line %zu: ", first_number);
        free(line);
    }
    return ok;
}

static char *read_file(const char *path, struct error *err)
{
    FILE *file = fopen(path, "re");
    char *text = memory_new(MOST_BYTES + 1, 1);
    size_t bytes = file ? fread(text, 1, MOST_BYTES + 1, file) : 0;
    bool ok = (file && !ferror(file)) ||
              error_errno(err, "give standard, or a file that can be read");
    ok = ok && (bytes <= MOST_BYTES ||
                error_set(err, "the limit is 1 MiB; is this the right file?"));
    if (file)
        fclose(file);
    if (!ok)
        text_replace(&text, NULL);
    return text;
}

static bool check_options(const struct options *options, struct error *err)
{
    const struct program_steps *steps = &options->steps;
    if (options->operands.count > 0 || options->command_lines.count > 0)
        return error_set(err, "give either a suite or a command, not both");
    if (options->input || steps->prepare || steps->conclude || steps->load ||
        options->scores.count > 0)
        return error_set(
            err, "--input, --prepare, --conclude, --load and --score are about "
                 "one program; put them on its line of the suite");
    return true;
}

static bool check_any(const struct options *options, struct error *err)
{
    if (options->plan.program_count > 0)
        return true;
    char *packages = NULL;
    for (size_t i = 0; i < options->skipped.count; i++)
        text_append(&packages, " ", "%s",
                    strchr(options->skipped.items[i], '=') + 1);
    if (packages)
        error_set(err, "none of its programs is installed; install some of: %s",
                  packages);
    else
        error_set(err,
                  "it has no program; write a line NAME -- COMMAND for each");
    free(packages);
    return false;
}

bool suite_read(struct options *options, struct error *err)
{
    char *path = strcasecmp(options->suite, "standard") == 0
                     ? install_helper("programs/standard.suite")
                     : install_user_file(options->suite),
         *text = check_options(options, err) ? read_file(path, err) : NULL,
         *folder = realpath(dirname(path), NULL);
    struct suite suite = {options, folder};
    result_init(&suite.scored, options->command);
    bool ok = text && read_lines(&suite, text, err) && check_any(options, err);
    result_release(&suite.scored);
    words_free(&suite.names);
    free(folder);
    free(text);
    free(path);
    return ok || error_prefix(err, "--suite=%s: ", options->suite);
}
