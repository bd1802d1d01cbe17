#include "harness/curve/survey.h"

bool survey_can_size(const struct contender *base)
{
    const struct known_allocator *known = contender_spec(base)->known;
    return param_find(known->settings.params, HEAP_KEY) &&
           !json_object_get(contender_spec(base)->given, HEAP_KEY);
}

size_t survey_add_as_given(struct survey *survey,
                           const struct contender *contender, enum stage stage)
{
    size_t index =
        session_add_case(survey->session, survey->benchmark, contender);
    struct bench_case *bench = &survey->session->result->cases[index];
    bench->stage = stage;
    if (stage != STAGE_SEARCH)
        bench->schedule = SCHEDULE_PAIRS;
    if (!survey->session->settings->timeout_ns)
        survey->session->cases[index].timeout_ns =
            2 * survey->longest_timeout_ns;
    return index;
}

const struct bench_case *survey_first_look(const struct survey *survey,
                                           const struct contender *base)
{
    const struct session *session = survey->session;
    for (size_t i = 0; i < session->result->case_count; i++)
        if (session->result->cases[i].stage == STAGE_REFERENCE &&
            session->cases[i].contender == base)
            return &session->result->cases[i];
    return NULL;
}

bool survey_add_case(struct survey *survey, const struct contender *base,
                     int64_t heap_bytes, enum stage stage, size_t *index)
{
    struct session *session = survey->session;
    struct brief size = units_exact_bytes((uint64_t)heap_bytes);
    char *spec = text_format("%s:" HEAP_KEY "=%s",
                             contender_spec(base)->unlabelled, size.text);
    struct error refused;
    struct contender *sized = session->lab->open_contender(
        spec, base->program, session->settings, &refused);
    free(spec);
    if (!sized) {
        bool is_first = true;
        for (size_t i = 0; i < session->result->case_count; i++)
            is_first &=
                !text_equal(session->result->cases[i].curve, base->label);
        if (is_first && !session_must_end(session))
            result_warn_once(session->result, "no-curve",
                             "there is no curve of %s", refused.text);
        return false;
    }
    *APPEND(survey->opened.items, survey->opened.count) = sized;
    free(sized->label);
    sized->label = text_format("%s:" HEAP_KEY "=%s", base->label, size.text);
    text_replace(&sized->allocator->record.label, sized->label);

    *index = survey_add_as_given(survey, sized, stage);
    struct bench_case *bench = &session->result->cases[*index];
    bench->curve = text_copy(base->label);
    bench->fixed_heap_bytes = heap_bytes;
    return true;
}
