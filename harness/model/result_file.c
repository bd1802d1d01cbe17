#include "harness/model/result_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/base/text.h"
#include "harness/model/migration.h"
#include "harness/model/secrets.h"

#define MAX_CONFIDENCE 0.999999

static bool check_case(const struct result *result,
                       const struct bench_case *bench, struct error *err)
{
    if (result->source_count > 0
            ? (uint64_t)bench->source >= result->source_count
            : bench->source != UNKNOWN)
        return error_set(err, ".source: expected an index into sources");
    for (size_t i = 0; i < bench->fork_count; i++) {
        const struct fork *fork = &bench->forks[i];
        if (i > 0 && fork->round <= fork[-1].round)
            return error_set(
                err, ".forks[%zu].round: expected rounds in rising order", i);
        if (fork->status == STATUS_OK && !fork_first_measured(fork))
            return error_set(
                err,
                ".forks[%zu].iterations: an ok fork needs a measured iteration",
                i);
    }
    return true;
}

static bool read_result(struct result *result, json_t *json, struct error *err)
{
    if (!text_equal(json_string_value(json_object_get(json, "format")),
                    "gcbench"))
        return error_set(
            err,
            ".format: not a gcbench result; save one with --output=FILE.json");
    double version = json_number_value(json_object_get(json, "version"));
    if (version > RESULT_VERSION)
        return error_set(err,
                         ".version: format %g is newer than this gcbench reads "
                         "(%d); upgrade gcbench",
                         version, RESULT_VERSION);
    if (version < 1)
        return error_set(err, ".version: expected a whole number from 1");
    if (!shape_from_json(&result_shape, result, json, err))
        return false;
    if (result->score_count > MAX_SCORES)
        return error_set(err, ".scores: expected at most %d", MAX_SCORES);
    for (size_t i = 0; i < result->score_count; i++)
        score_bind(&result->scores[i]);
    if (!(result->confidence >= 0.5 && result->confidence <= MAX_CONFIDENCE))
        return error_set(err, ".confidence: expected a number from 0.5 to %g",
                         MAX_CONFIDENCE);
    for (size_t i = 0; i < result->case_count; i++)
        if (!check_case(result, &result->cases[i], err))
            return error_prefix(err, ".cases[%zu]", i);
    result_migrate(result);
    return true;
}

/* Files that have been through other tools spell numbers in their own
 * ways: 12.0 for 12, or twenty digits for 1e19. So all are read as reals, and
 * this makes integers of the whole ones. It takes `json` over. */
static json_t *restore_integers(json_t *json)
{
    const char *key;
    size_t index;
    json_t *value;
    json_object_foreach (json, key, value)
        json_object_iter_set_new(json, json_object_key_to_iter(key),
                                 restore_integers(json_incref(value)));
    json_array_foreach (json, index, value)
        json_array_set_new(json, index, restore_integers(json_incref(value)));

    double number = json_real_value(json);
    if (!json_is_real(json) || number != floor(number) ||
        fabs(number) > (double)MAX_EXACT_INTEGER)
        return json;
    json_decref(json);
    return json_integer((json_int_t)number);
}

static bool accept_json(struct result *result, const char *name, json_t *json,
                        const json_error_t *fault, struct error *err)
{
    if (!json)
        return error_set(err,
                         "%s: line %d, column %d: %s; the file is cut short or "
                         "is not JSON. Give one saved by --output=NAME.json",
                         name, fault->line, fault->column, fault->text);
    json = restore_integers(json);
    secrets_hide_in_result(json);
    bool ok = read_result(result, json, err) || error_prefix(err, "%s: ", name);
    json_decref(json);
    return ok;
}

bool result_parse(struct result *result, const char *name, const char *text,
                  size_t bytes, struct error *err)
{
    shape_init(&result_shape, result);
    json_error_t fault;
    return accept_json(result, name,
                       json_loadb(text, bytes, JSON_DECODE_INT_AS_REAL, &fault),
                       &fault, err);
}

struct reader {
    FILE *file;
    uint64_t bytes;
    const char *foreign_form;
};

/* Counts, because a pipe has no size to check beforehand. */
static size_t read_more(void *buffer, size_t capacity, void *untyped)
{
    struct reader *reader = untyped;
    size_t got = fread(buffer, 1, capacity, reader->file);
    if (reader->bytes == 0) {
        struct brief start =
            brief_format("%.*s", (int)LESSER(got, 4), (const char *)buffer);
        reader->foreign_form = text_foreign_form(start.text);
        if (text_starts_with(start.text, TEXT_BYTE_ORDER_MARK))
            memset(buffer, ' ', strlen(TEXT_BYTE_ORDER_MARK));
    }
    reader->bytes += got;
    return reader->bytes > RESULT_MAX_BYTES ? 0 : got;
}

bool result_load(struct result *result, const char *path, struct error *err)
{
    shape_init(&result_shape, result);
    struct reader reader = {fopen(path, "re"), 0};
    if (!reader.file)
        return error_errno(err, "cannot read %s", path);

    struct stat info;
    json_error_t fault;
    json_t *json = NULL;
    if (fstat(fileno(reader.file), &info) == 0 &&
        (uint64_t)info.st_size > RESULT_MAX_BYTES)
        reader.bytes = (uint64_t)info.st_size;
    else
        json = json_load_callback(read_more, &reader, JSON_DECODE_INT_AS_REAL,
                                  &fault);

    bool ok = false;
    if (reader.bytes > RESULT_MAX_BYTES) {
        error_set(err, "%s is larger than the limit of 1 GiB for a result",
                  path);
        json_decref(json);
    } else if (!json && reader.foreign_form) {
        error_set(err, "%s: %s", path, reader.foreign_form);
    } else if (!json && ferror(reader.file)) {
        error_errno(err, "cannot read %s", path);
    } else {
        ok = accept_json(result, path, json, &fault, err);
    }
    fclose(reader.file);
    return ok;
}

static void absorb(struct result *whole, struct result *part, const char *file)
{
    int64_t first_source = (int64_t)whole->source_count;
    if (part->source_count == 0)
        *APPEND(whole->sources, whole->source_count) = (struct source){
            text_copy(file), text_copy(part->command_line),
            json_incref(part->machine), json_incref(part->build)};
    for (size_t i = 0; i < part->source_count; i++)
        *APPEND(whole->sources, whole->source_count) = part->sources[i];
    for (size_t i = 0; i < part->case_count; i++) {
        part->cases[i].source =
            first_source + GREATER(part->cases[i].source, 0);
        *APPEND(whole->cases, whole->case_count) = part->cases[i];
    }
    for (size_t i = 0; i < part->warning_count; i++)
        *APPEND(whole->warnings, whole->warning_count) = (struct warning){
            text_copy(part->warnings[i].code),
            text_format("%s: %s", file, part->warnings[i].message)};
    /* The earliest stop at a precision widens intervals most, and serves all.
     */
    if (part->stopping && part->stopping->reason == STOP_PRECISION &&
        (!whole->stopping ||
         part->stopping->rounds < whole->stopping->rounds)) {
        struct stopping *later = whole->stopping;
        whole->stopping = part->stopping;
        part->stopping = later;
    }
    part->source_count = part->case_count = 0;
    whole->complete &= part->complete;
}

/* Keeps the first file's scores for as far as every file defines them alike. */
static void share_scores(struct result *whole, struct result *part,
                         bool is_first)
{
    if (is_first) {
        whole->scores = part->scores;
        whole->score_count = part->score_count;
        part->scores = NULL;
        part->score_count = 0;
        return;
    }
    size_t same = 0;
    while (same < LESSER(whole->score_count, part->score_count) &&
           text_equal(whole->scores[same].name, part->scores[same].name) &&
           whole->scores[same].better == part->scores[same].better &&
           (!whole->scores[same].unit || !part->scores[same].unit ||
            text_equal(whole->scores[same].unit, part->scores[same].unit)))
        same++;
    if (same < GREATER(whole->score_count, part->score_count))
        result_warn(
            whole, "scores",
            "the files do not have the same --score options and units, so not "
            "all are shown");
    while (whole->score_count > same)
        shape_release(&score_shape, &whole->scores[--whole->score_count]);
}

bool result_load_several(struct result *whole, const struct words *paths,
                         struct error *err)
{
    bool ok = true, same_mode = true;
    whole->complete = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        struct result part;
        ok = result_load(&part, paths->items[i], err);
        if (i == 0) {
            whole->mode = part.mode;
            whole->seed = part.seed;
            whole->confidence = part.confidence;
        }
        if (ok && (part.mode == MODE_SAMPLE) != (whole->mode == MODE_SAMPLE))
            ok = error_set(
                err,
                "only one of %s and %s is in sample mode, whose times include "
                "the clock; measure both with one --mode",
                paths->items[0], paths->items[i]);
        if (ok)
            share_scores(whole, &part, i == 0);
        if (!whole->metric)
            whole->metric = text_copy(part.metric);
        same_mode &= part.mode == whole->mode;
        whole->seed = part.seed == whole->seed ? part.seed : UNKNOWN;
        if (ok)
            absorb(whole, &part, paths->items[i]);
        result_release(&part);
    }
    if (!same_mode)
        whole->mode = MODE_AVGT;
    return ok;
}
