#include "harness/process/iteration_records.h"

#include <math.h>
#include <string.h>

#include "harness/process/fields.h"
#include "harness/workload/workload.h"

enum { MAX_PHASE_NAME_BYTES = 64 };

static bool take_iteration(struct intake *intake, char *fields,
                           struct error *err)
{
    struct fork *fork = &intake->fork;
    return fields_have_room(fork->iteration_count, intake->most_iterations,
                            err) &&
           fields_fill(&iteration_shape,
                       APPEND_SHAPED(iteration_shape, fork->iterations,
                                     fork->iteration_count),
                       fields, err);
}

static struct iteration *last_iteration(struct intake *intake,
                                        struct error *err)
{
    struct fork *fork = &intake->fork;
    if (fork->iteration_count > 0)
        return &fork->iterations[fork->iteration_count - 1];
    error_set(err, "no iteration record came before it");
    return NULL;
}

static bool take_more_iteration(struct intake *intake, char *fields,
                                struct error *err)
{
    struct iteration *iteration = last_iteration(intake, err);
    return iteration && fields_fill(&iteration_shape, iteration, fields, err);
}

static bool take_latency(struct intake *intake, char *fields, struct error *err)
{
    struct iteration *iteration = last_iteration(intake, err);
    return iteration &&
           fields_have_room(iteration->latency_count, HISTOGRAM_BUCKETS, err) &&
           fields_fill(&bucket_shape,
                       APPEND_SHAPED(bucket_shape, iteration->latency,
                                     iteration->latency_count),
                       fields, err);
}

static bool take_requests(struct intake *intake, char *fields,
                          struct error *err)
{
    struct iteration *iteration = last_iteration(intake, err);
    if (!iteration || !fields_have_room(iteration->request_bucket_count,
                                        HISTOGRAM_BUCKETS, err))
        return false;
    struct bucket *last = APPEND_SHAPED(bucket_shape, iteration->requests,
                                        iteration->request_bucket_count);
    return fields_fill(&bucket_shape, last, fields, err) &&
           (last == iteration->requests ||
            last[-1].value_ns <= last->value_ns ||
            error_set(err, "value_ns: expected them in rising order"));
}

static bool take_slow_call(struct intake *intake, char *fields,
                           struct error *err)
{
    int64_t length_bits, stretch, place, ns;
    if (!fields_take_figures(
            fields, (int64_t *[]){&length_bits, &stretch, &place, &ns, NULL},
            err))
        return false;
    if (stretch >= STRETCH_COUNT || length_bits >= 64)
        return error_set(err, "there is no such stretch");
    if (!intake->slow_calls)
        intake->slow_calls = memory_new(1, sizeof *intake->slow_calls);
    intake->slow_calls->length_bits = (unsigned)length_bits;
    intake->slow_calls->slowest[stretch] =
        (struct slow_call){(uint32_t)ns, (uint32_t)place};
    return true;
}

static bool fill_phase(struct phase_sample *phase, char *fields,
                       struct error *err)
{
    if (!fields_fill(&phase_shape, phase, fields, err))
        return false;
    return !phase->name || strlen(phase->name) <= MAX_PHASE_NAME_BYTES ||
           error_set(err, "name: it is longer than %d bytes",
                     MAX_PHASE_NAME_BYTES);
}

static bool take_phase(struct intake *intake, char *fields, struct error *err)
{
    struct iteration *iteration = last_iteration(intake, err);
    return iteration &&
           fields_have_room(iteration->phase_count, WORKLOAD_MAX_PHASES, err) &&
           fill_phase(APPEND_SHAPED(phase_shape, iteration->phases,
                                    iteration->phase_count),
                      fields, err);
}

static bool take_more_phase(struct intake *intake, char *fields,
                            struct error *err)
{
    struct iteration *iteration = last_iteration(intake, err);
    if (!iteration || iteration->phase_count == 0)
        return error_set(err, "no phase record came before it");
    return fill_phase(&iteration->phases[iteration->phase_count - 1], fields,
                      err);
}

/* It comes before the record of its own iteration. */
static bool take_score(struct intake *intake, char *fields, struct error *err)
{
    struct fork *fork = &intake->fork;
    const char *name, *text;
    if (!fields_next(&fields, &name, &text))
        return error_set(err, "expected a name and a value");
    const char *key, *unit = "",
                     *first_unit = words_value(&intake->score_units, name);
    if (fields_next(&fields, &key, &unit) && !first_unit)
        words_add(&intake->score_units, "%s=%s", name, unit);
    double factor = first_unit ? units_conversion(unit, first_unit) : 1;
    if (isnan(factor))
        intake_fail(intake, STATUS_INVALID, SCORE_UNITS_DIFFER, name, unit,
                    first_unit);
    const struct iteration *first = fork_first_measured(fork);
    double earlier =
        first ? (double)(fork->iterations + fork->iteration_count - first) : 0;
    if (!fork->scores)
        fork->scores = json_object();
    double sum =
        earlier * json_number_value(json_object_get(fork->scores, name)) +
        strtod(text, NULL) * factor;
    json_object_set_new(fork->scores, name, json_real(sum / (earlier + 1)));
    return fields_have_room(json_object_size(fork->scores), FIELDS_MAX_NAMED,
                            err) &&
           fields_have_room(intake->score_units.count, FIELDS_MAX_NAMED, err);
}

static bool take_beginning(struct intake *intake, char *fields,
                           struct error *err)
{
    const char *name, *value;
    const struct fork *fork = &intake->fork;
    if (fork->iteration_count <= intake->pass_count ||
        !fields_next(&fields, &name, &value))
        return error_set(err, "it must follow an iteration, and give at_ns");
    const struct iteration *last = &fork->iterations[fork->iteration_count - 1];
    int64_t start_ns =
        LESSER(GREATER(strtoll(value, NULL, 10), 0), INT64_MAX / 2);
    if (!last->warmup)
        *APPEND(intake->passes, intake->pass_count) =
            (struct span){start_ns, start_ns + last->wall_ns};
    return true;
}

const struct record_taker iteration_record_takers[] = {
    {"iteration", take_iteration}, {"iteration+", take_more_iteration},
    {"latency", take_latency},     {"requests", take_requests},
    {"slowest", take_slow_call},   {"phase", take_phase},
    {"phase+", take_more_phase},   {"score", take_score},
    {"began", take_beginning},     {0},
};
