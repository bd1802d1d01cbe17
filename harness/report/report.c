#include "harness/report/report.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/scorecard.h"
#include "harness/base/text.h"

const char *const time_unit_names[] = {"ns", "us", "ms", "s", NULL};

struct summary report_summary(const struct report *report,
                              const struct case_view *view,
                              const struct metric *metric)
{
    double confidence = report->analysis->confidence;
    return view->data->status == STATUS_OK
               ? summary_of_case(view->data, metric, confidence)
               : summary_of(NULL, 0, confidence);
}

bool report_offers_choice(const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    bool offers_choice = false;
    for (size_t i = 0; i < analysis->benchmark_count; i++)
        offers_choice |= analysis->benchmarks[i].ranked_count > 1;
    return offers_choice;
}

bool report_is_short(const struct report *report)
{
    return report->may_be_short && report->kind->shows_scores &&
           !report->style.details;
}

const struct metric *report_table_metric(const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    return criterion_is(analysis->judged, "time") ? metric_named("wall_ns")
                                                  : analysis->score;
}

bool report_has_server(const struct report *report)
{
    return report->result->case_count > 0 &&
           case_is_server(report->result->cases);
}

bool report_has_scorecard(const struct report *report)
{
    return report->kind->has_scorecard && scorecard_applies(report->analysis);
}

static bool is_per_allocation(const struct metric *metric)
{
    return metric == metric_named("ns_per_op") ||
           text_starts_with(metric->name, "latency");
}

enum time_unit report_export_unit(const struct report *report)
{
    const struct metric *score = report->analysis->score;
    if (score->unit == UNIT_PER_SECOND)
        return TIME_UNIT_S;
    return is_per_allocation(score) ? TIME_UNIT_NS : TIME_UNIT_MS;
}

double report_unit_ns(enum time_unit unit)
{
    return pow(1000, unit - TIME_UNIT_NS);
}

/* The largest unit in which a typical time is still 1 or more. */
static enum time_unit suitable_unit(const struct report *report)
{
    bool rate = report->analysis->score->unit == UNIT_PER_SECOND;
    double log_sum = 0, count = 0;
    for (size_t i = 0; i < report->result->case_count; i++) {
        double score = report->analysis->cases[i].score.mean;
        if (score > 0) {
            log_sum += log(rate ? 1000 * (double)SECOND_NS / score : score);
            count++;
        }
    }
    double typical_ns = count > 0 ? exp(log_sum / count) : 0;
    enum time_unit unit = TIME_UNIT_NS;
    while (unit < TIME_UNIT_S && typical_ns >= report_unit_ns(unit + 1))
        unit++;
    return unit;
}

struct score_unit report_score_unit(const struct report *report,
                                    enum time_unit fallback)
{
    const struct metric *score = report->analysis->score;
    if (score->topic == TOPIC_OWN)
        return (struct score_unit){1, brief_format("%s", score->title)};
    if (score->unit == UNIT_BYTES)
        return (struct score_unit){1.0 / MIB, brief_format("MiB")};
    if (score->unit != UNIT_NS && score->unit != UNIT_PER_SECOND)
        return (struct score_unit){1,
                                   brief_format("%s", metric_unit_name(score))};
    enum time_unit unit =
        report->style.time_unit ? report->style.time_unit : fallback;
    if (unit == TIME_UNIT_AUTO)
        unit = suitable_unit(report);
    const char *name = time_unit_names[unit - TIME_UNIT_NS];
    if (score->unit == UNIT_PER_SECOND)
        return (struct score_unit){report_unit_ns(unit) / (double)SECOND_NS,
                                   brief_format("ops/%s", name)};
    return (struct score_unit){
        1 / report_unit_ns(unit),
        brief_format("%s%s", name, is_per_allocation(score) ? "/op" : "")};
}

static char *case_name(const struct report *report,
                       const struct case_view *view)
{
    const struct bench_case *bench = view->data;
    char *name = text_copy(view->benchmark->name);
    for (char *at = name; (at = strchr(at, ' '));)
        *at = '/';
    text_append(&name, "/", "%s", bench->label);
    if (bench->stage != STAGE_NONE)
        text_append(&name, "/", "%s", stage_names[bench->stage]);
    if (bench->source != UNKNOWN)
        text_append(&name, "/", "%s",
                    report->result->sources[bench->source].file);
    return name;
}

json_int_t report_count_use(json_t *uses, const char *name)
{
    json_int_t count = json_integer_value(json_object_get(uses, name)) + 1;
    json_object_set_new_nocheck(uses, name, json_integer(count));
    return count;
}

struct words report_case_names(const struct report *report)
{
    struct words names = {0};
    json_t *uses = json_object();
    for (size_t i = 0; i < report->result->case_count; i++) {
        char *name = case_name(report, &report->analysis->cases[i]);
        for (json_int_t use; (use = report_count_use(uses, name)) > 1;)
            text_append(&name, "/", "%" JSON_INTEGER_FORMAT, use);
        words_add(&names, "%s", name);
        free(name);
    }
    json_decref(uses);
    return names;
}

void report_dump_json(FILE *out, json_t *json, size_t flags)
{
    json_dumpf(json, out, flags);
    fputc('\n', out);
    json_decref(json);
}

struct brief report_export_name(const struct metric *metric, const char *name,
                                json_t *taken)
{
    struct brief free_name = brief_format("%s", name);
    for (int tries = 0; metric->topic == TOPIC_OWN && tries <= MAX_SCORES &&
                        json_object_get(taken, free_name.text);
         tries++)
        free_name = brief_format("score-%s", free_name.text);
    if (!json_object_get(taken, free_name.text))
        json_object_set_new(taken, free_name.text, json_true());
    return free_name;
}
