#include "harness/report/formats/schema.h"

#include "harness/analysis/answer.h"
#include "harness/report/report.h"

static json_t *reference(json_t *definitions, const struct shape *shape);

static json_t *typed(const char *type, bool nullable)
{
    return nullable ? json_pack("{s[ss]}", "type", type, "null")
                    : json_pack("{ss}", "type", type);
}

static json_t *field_schema(json_t *definitions, const struct field *field)
{
    static const char *const types[] = {
        [FIELD_INT] = "integer",  [FIELD_REAL] = "number",
        [FIELD_BOOL] = "boolean", [FIELD_TEXT] = "string",
        [FIELD_ENUM] = "string",  [FIELD_OBJECT] = "object",
        [FIELD_LIST] = "array",   [FIELD_MAYBE] = "boolean"};
    if (field->type == FIELD_STRUCT || field->type == FIELD_POINTER)
        return reference(definitions, field->shape);
    bool scalar = field->type == FIELD_INT || field->type == FIELD_REAL ||
                  field->type == FIELD_TEXT || field->type == FIELD_MAYBE;
    json_t *schema =
        typed(types[field->type], scalar && field->presence == FIELD_ALWAYS);
    if (field->type == FIELD_INT)
        json_object_set_new(schema, "minimum", json_integer(0));
    if (field->type == FIELD_LIST)
        json_object_set_new(schema, "items",
                            reference(definitions, field->shape));
    if (field->type == FIELD_ENUM) {
        json_t *names = json_array();
        for (const char *const *name = field->names; *name; name++)
            if (**name)
                json_array_append_new(names, json_string(*name));
        json_object_set_new(schema, "enum", names);
    }
    return schema;
}

static json_t *object_schema(json_t *definitions, const struct shape *shape)
{
    json_t *properties = json_object(), *required = json_array();
    for (const struct field *field = shape->fields; field->name; field++) {
        json_t *schema = field_schema(definitions, field);
        json_object_set_new(schema, "description", json_string(field->help));
        json_object_set_new(properties, field->name, schema);
        if (field->presence == FIELD_REQUIRED)
            json_array_append_new(required, json_string(field->name));
    }
    return json_pack("{ss so so}", "type", "object", "required", required,
                     "properties", properties);
}

static json_t *reference(json_t *definitions, const struct shape *shape)
{
    if (!json_object_get(definitions, shape->name))
        json_object_set_new(definitions, shape->name,
                            object_schema(definitions, shape));
    return json_pack("{ss+}", "$ref", "#/$defs/", shape->name);
}

static json_t *numbers_schema(const char *description, const char *count,
                              const char *const *names)
{
    json_t *properties = json_pack("{so}", count, typed("integer", false));
    for (; *names; names++)
        json_object_set_new(properties, *names, typed("number", true));
    return json_pack("{ss ss so}", "description", description, "type", "object",
                     "properties", properties);
}

/* What json.c adds to a case, and a reader works out again. */
static void add_derived(json_t *definitions)
{
    static const char *const summary[] = {"mean", "error", "median",
                                          "min",  "max",   NULL};
    static const char *const ratio[] = {"ratio", "low", "high", NULL};
    json_object_set_new(
        definitions, "summary",
        numbers_schema("over the means of ok forks; error is half the interval",
                       "n", summary));
    json_t *metrics = json_object();
    for (const struct metric *metric = metric_list; metric->name; metric++)
        json_object_set_new(
            metrics, metric->name,
            json_pack(
                "{ss++ s[{ss}{ss}]}", "description", metric_unit_name(metric),
                metric->higher_is_better ? "; higher" : "; lower", " is better",
                "anyOf", "$ref", "#/$defs/summary", "type", "null"));

    json_t *properties =
        json_object_get(json_object_get(definitions, "case"), "properties");
    json_object_set_new(
        properties, "summary",
        json_pack("{ss so}", "type", "object", "properties", metrics));
    json_object_set_new(
        properties, "relative",
        numbers_schema("the judged metric over that of the case `to`; "
                       "`tied` if not shown to be slower; `interleaved` if it "
                       "comes from interleaved runs",
                       "pairs", ratio));
    json_object_set_new(properties, "score",
                        json_pack("{ss ss}", "type", "number", "description",
                                  "as the table shows it, in base units"));
    json_object_set_new(
        properties, "relative_cpu",
        numbers_schema("a server's CPU time over the least", "pairs", ratio));
    json_object_set_new(
        properties, "scaling",
        numbers_schema("throughput over that with one thread", "pairs", ratio));
}

static json_t *answers_schema(void)
{
    json_t *verdicts = json_array();
    for (const char *const *name = answer_names; *name; name++)
        json_array_append_new(verdicts, json_string(*name));
    json_t *properties = json_pack(
        "{so s{so} s{ss so} so s{s[sss]}}", "benchmark", typed("string", false),
        "verdict", "enum", verdicts, "leaders", "type", "array", "items",
        typed("string", false), "within", typed("number", true), "time", "enum",
        "own", "wall", "score");
    json_object_set_new(properties, "metric", typed("string", false));
    json_object_set_new(properties, "recommended", typed("string", true));
    return json_pack(
        "{ss ss s{ss so}}", "type", "array", "description",
        "one for each benchmark with several allocators. leaders are not shown "
        "to be slower than the best; within is the most that they can differ, "
        "as a share, and null for one leader or no bound; recommended is null "
        "if the evidence allows no advice; time is what whole "
        "forks were judged by",
        "items", "type", "object", "properties", properties);
}

static json_t *curves_schema(void)
{
    static const char *const figures[] = {"wall_ns",        "wall_error_ns",
                                          "cpu_ns",         "cpu_error_ns",
                                          "overhead_wall",  "overhead_cpu",
                                          "collections",    "pause_max_ns",
                                          "peak_rss_bytes", NULL};
    json_t *point = numbers_schema("means of one pass in a fixed heap; an "
                                   "overhead is a lower bound, and 1 for none",
                                   "heap_bytes", figures);
    json_t *properties = json_pack(
        "{so so so so s{ss so}}", "label", typed("string", false),
        "min_heap_bytes", typed("integer", true), "enough_bytes",
        typed("integer", true), "too_small_bytes", typed("integer", true),
        "points", "type", "array", "items", point);
    return json_pack("{ss ss s{ss so}}", "type", "array", "description",
                     "curve: one for each collector. It ran in enough_bytes "
                     "and failed in too_small_bytes; min_heap_bytes is the "
                     "former, if the two are a step apart",
                     "items", "type", "object", "properties", properties);
}

void schema_write(FILE *out)
{
    json_t *definitions = json_object();
    json_t *schema = json_pack("{ss ss}", "$schema",
                               "https://json-schema.org/draft/2020-12/schema",
                               "title", "gcbench result");
    json_object_update_new(schema, object_schema(definitions, &result_shape));
    json_t *properties = json_object_get(schema, "properties");
    json_object_set_new(json_object_get(properties, "format"), "const",
                        json_string("gcbench"));
    json_object_set_new(json_object_get(properties, "version"), "const",
                        json_integer(RESULT_VERSION));
    json_object_set_new(
        properties, "scorecard",
        json_pack("{ss ss}", "type", "object", "description",
                  "of a suite: for time and rss, each allocator's "
                  "geometric_mean, overall, missing, tied, worst and "
                  "worst_benchmark"));
    json_object_set_new(properties, "answers", answers_schema());
    json_object_set_new(properties, "remedy",
                        json_pack("{s[O{ss}]}", "anyOf",
                                  json_object_get(properties, "remedy"), "type",
                                  "null"));
    json_object_set_new(properties, "curves", curves_schema());
    static const char *const board[] = {"score", "ratio", "low", "high", NULL};
    json_object_set_new(
        properties, "boards",
        json_pack(
            "{ss so}", "type", "array", "items",
            numbers_schema("a report of several files: one for each, or none "
                           "if their work differs. ratio is over the first, "
                           "and leaders are its best allocators",
                           "source", board)));
    add_derived(definitions);
    json_object_set_new(schema, "$defs", definitions);
    report_dump_json(out, schema, JSON_INDENT(1));
}
