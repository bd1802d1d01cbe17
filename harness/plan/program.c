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
    free(program->path);
    free(program->input);
    free(program->linked_malloc);
    free(program->libc_preload);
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
        char *name = text_format("argument %s", program->command.items[i]);
        char *shown = text_copy(name);
        secrets_scrub(secrets_of_process(), &shown);
        if (text_equal(shown, name))
            add_digest(inputs, name, program->command.items[i]);
        free(shown);
        free(name);
    }
    return inputs;
}
