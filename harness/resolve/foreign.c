#include "harness/resolve/foreign.h"

#include <strings.h>

#include "harness/resolve/install.h"
#include "harness/resolve/probe.h"

enum { MOST_NAME_COLUMNS = 32 };

static void adopt_keys(struct declared_traits *declared)
{
    const struct declaration *heard = &declared->heard;
    declared->keys = memory_new(heard->key_count + 1, sizeof *declared->keys);
    for (size_t i = 0; i < heard->key_count; i++) {
        const struct declared_key *key = &heard->keys[i];
        declared->keys[i] = (struct param){
            .name = key->name,
            .type = key->type == PARAM_CHOICE ? PARAM_TEXT : key->type,
            .min = (uint64_t)GREATER(key->min, 0),
            .max = key->max == UNKNOWN ? MAX_EXACT_INTEGER : (uint64_t)key->max,
            .help = key->help};
    }
}

static void adopt(struct declared_traits *declared,
                  const struct known_allocator *stand_in,
                  struct declaration *heard)
{
    declared->heard = *heard;
    *heard = (struct declaration){0};
    adopt_keys(declared);
    declared->backend = *stand_in->backend;
    declared->backend.collects = declared->heard.collects;
    declared->backend.moves = declared->heard.moves;
    declared->known = *stand_in;
    declared->known.backend = &declared->backend;
    declared->known.settings =
        (struct setting_syntax){SETTINGS_CALLS, .params = declared->keys};

    bool has_heap = param_find(declared->keys, HEAP_KEY);
    for (size_t i = 0; i < LESSER(declared->heard.tuning_count,
                                  COUNT_OF(declared->tunables) - 1);
         i++) {
        declared->tuning.alternatives[i] = declared->heard.tunings[i].keys;
        declared->tunables[i] = (struct tunable){
            declared->heard.tunings[i].keys, ACTS_ON_TIME | ACTS_ON_IDLE};
    }
    declared->known.tunables = has_heap ? NULL : declared->tunables;
    if (has_heap)
        declared->backend.tuning = &declared->tuning;
}

static bool parse_again(struct allocator *allocator, struct error *err)
{
    struct spec first = allocator->spec;
    bool ok = spec_parse_as(&allocator->spec, first.text,
                            &allocator->declared.known, err);
    /* The caller puts the SPEC in front of the error again. */
    size_t length = strlen(first.public_text) + strlen(": ");
    if (!ok && strlen(err->text) > length)
        memmove(err->text, err->text + length, strlen(err->text + length) + 1);
    spec_release(&first);
    return ok;
}

static bool judge_probe(const struct allocator *allocator,
                        const struct probe *probe,
                        const struct run_settings *settings, struct error *err)
{
    const struct intake *intake = probe->intake;
    json_t *given = allocator->spec.given;
    bool has_keys =
        json_object_size(given) > (json_object_get(given, "env") ? 2U : 1U);
    if (intake->refused || (has_keys && intake->fork.message))
        return probe_refuse_as_told(probe, err);
    if (!intake->backend && !intake->damaged &&
        probe->outcome.end == PROCESS_ENDED)
        return probe_refuse_with_output(
            "it sent no 'hello' record with its backend on descriptor 3", probe,
            err);
    if (has_keys && !intake->done)
        return probe_refuse_with_output("it did not finish describing itself",
                                        probe, err);
    if (intake->done && intake->sampled != (settings->mode == MODE_SAMPLE))
        return error_set(err, intake->sampled
                                  ? "it is built only for --mode=sample"
                                  : "it is not built for sample mode; make "
                                    "worker does that with SAMPLED=1");
    return true;
}

/* The last of its words that names a file is likely to be the worker's own
 * code, not its interpreter's. */
static void note_files(struct allocator *allocator)
{
    for (size_t i = 0; i < allocator->command.count; i++) {
        const char *word = allocator->command.items[i];
        if (*digest_of_file(word).text)
            text_replace(&allocator->worker, word);
    }
    char *real = allocator->worker ? realpath(allocator->worker, NULL) : NULL;
    if (!allocator->record.library)
        text_replace(&allocator->record.library, real);
    free(real);
}

/* Its own name says more than its command does. */
static void shorten_label(struct allocator *allocator)
{
    struct spec *spec = &allocator->spec;
    if (!allocator->family || !*allocator->family ||
        !text_equal(spec->label, spec->public_text))
        return;
    struct words keys = {0};
    spec_split(&keys, spec->public_text, ':');
    free(spec->label);
    spec->label =
        text_blank_controls(text_elide(allocator->family, MOST_NAME_COLUMNS));
    for (size_t i = 1; i < keys.count; i++)
        if (strncasecmp(keys.items[i], "run", strcspn(keys.items[i], "= ")) !=
            0)
            text_append(&spec->label, ":", "%s", keys.items[i]);
    words_free(&keys);
}

bool foreign_bind(struct allocator *allocator,
                  const struct run_settings *settings, struct error *err)
{
    if (!words_expand(&allocator->command, allocator->spec.command) ||
        allocator->command.count == 0)
        return error_set(err, "run: expected one command and its arguments; "
                              "put anything more in a script");
    for (size_t i = 0; i < allocator->command.count; i++) {
        char *word = allocator->command.items[i];
        allocator->command.items[i] = install_user_file(word);
        free(word);
    }
    allocator->prefix = text_copy("");
    struct probe probe;
    struct launch launch;
    launch_worker(&launch, allocator, settings, NULL);
    bool ok = probe_run(&probe, &launch, settings, err) &&
              judge_probe(allocator, &probe, settings, err);
    if (ok) {
        struct intake *intake = probe.intake;
        probe_learn(allocator, intake);
        note_files(allocator);
        text_replace(&allocator->family, intake->backend);
        if (intake->fork.message)
            allocator->misbehaviour = text_copy(intake->fork.message);
        else if (!intake->done)
            allocator->misbehaviour = text_copy("it sent no 'done' record");
        else
            adopt(&allocator->declared, allocator->spec.known,
                  &intake->declaration);
        ok = allocator->misbehaviour || parse_again(allocator, err);
    }
    if (ok)
        shorten_label(allocator);
    intake_free(probe.intake);
    return ok;
}
