#include "harness/plan/program.h"

#include <stdlib.h>

#include "harness/base/fingerprint.h"
#include "harness/model/secrets.h"
#include "harness/model/shape.h"

void program_release(struct program *program)
{
    words_free(&program->command);
    json_decref(program->inputs);
    free(program->text);
    free(program->label);
    free(program->name);
    free(program->folder);
    free(program->path);
    free(program->input);
    free(program->linked_malloc);
    free(program->collector);
    free(program->libc_preload);
}

/* `word`, to stand in a line for the shell where `quote` is open. */
static char *quoted_within(char quote, const char *word)
{
    if (!quote)
        return text_shell_quote(word);
    char *quoted = text_copy("");
    for (; *word; word++)
        text_append(&quoted, "",
                    quote == '"' && strchr("\"$`\\", *word) ? "\\%c"
                    : *word == quote                        ? "'\\%c'"
                                                            : "%c",
                    *word);
    return quoted;
}

char *program_locate(const char *folder, const char *text, bool is_for_shell)
{
    if (!text || !folder)
        return text_copy(text);
    char *located = NULL, quote = '\0';
    for (const char *at, *read = text; (at = strstr(text, SUITE_FOLDER_MARK));
         text = at + strlen(SUITE_FOLDER_MARK)) {
        while (read < at)
            read = text_shell_step(read, &quote);
        char *word =
            is_for_shell ? quoted_within(quote, folder) : text_copy(folder);
        text_append(&located, "", "%.*s%s", (int)(at - text), text, word);
        free(word);
    }
    text_append(&located, "", "%s", text);
    return located;
}

static void add_digest(json_t *inputs, const char *name, const char *path)
{
    struct brief digest = digest_of_file(path ? path : "");
    json_t *key = shape_json_text(name);
    if (*digest.text)
        json_object_set_new(inputs, json_string_value(key),
                            json_string(digest.text));
    json_decref(key);
}

json_t *program_digest_inputs(const struct program *program)
{
    json_t *inputs = json_object();
    add_digest(inputs, "program", program->path);
    add_digest(inputs, "input", program->input);
    for (size_t i = 1; i < program->command.count; i++) {
        const char *word = program->command.items[i];
        bool is_of_suite =
            program->folder && text_starts_with(word, program->folder);
        char *name =
            text_format("argument %s%s", is_of_suite ? SUITE_FOLDER_MARK : "",
                        is_of_suite ? word + strlen(program->folder) : word);
        char *shown = text_copy(name);
        secrets_scrub(secrets_of_process(), &shown);
        if (text_equal(shown, name))
            add_digest(inputs, name, word);
        free(shown);
        free(name);
    }
    return inputs;
}
