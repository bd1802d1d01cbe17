#include "harness/curve/survey.h"

bool survey_can_size(const struct contender *base)
{
    const struct known_allocator *known = contender_spec(base)->known;
    return known->backend->collects &&
           param_find(known->settings.params, HEAP_KEY) &&
           !json_object_get(contender_spec(base)->given, HEAP_KEY);
}

bool survey_add_case(struct survey *survey, const struct contender *base,
                     int64_t heap_bytes, enum stage stage, size_t *index)
{
    struct session *session = survey->session;
    struct brief size = units_exact_bytes((uint64_t)heap_bytes);
    char *spec = text_format("%s:" HEAP_KEY "=%s",
                             contender_spec(base)->unlabelled, size.text);
    struct error refused;
    struct contender *sized =
        session->lab->open_contender(spec, NULL, session->settings, &refused);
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

    *index = session_add_case(session, survey->benchmark, sized);
    struct bench_case *bench = &session->result->cases[*index];
    bench->stage = stage;
    bench->curve = text_copy(base->label);
    bench->fixed_heap_bytes = heap_bytes;
    return true;
}
