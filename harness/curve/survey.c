#include "harness/curve/survey.h"

bool survey_can_size(const struct allocator *base)
{
    const struct known_allocator *known = base->spec.known;
    return known->backend->collects &&
           param_find(known->settings.params, HEAP_KEY) &&
           !json_object_get(base->spec.given, HEAP_KEY);
}

bool survey_add_case(struct survey *survey, const struct allocator *base,
                     int64_t heap_bytes, enum stage stage, size_t *index)
{
    struct session *session = survey->session;
    struct brief size = units_exact_bytes((uint64_t)heap_bytes);
    char *spec =
        text_format("%s:" HEAP_KEY "=%s", base->spec.unlabelled, size.text);
    struct error refused;
    struct allocator *sized =
        session->lab->open_allocator(spec, session->settings, &refused);
    free(spec);
    if (!sized) {
        bool is_first = true;
        for (size_t i = 0; i < session->result->case_count; i++)
            is_first &=
                !text_equal(session->result->cases[i].curve, base->spec.label);
        if (is_first && !session_must_end(session))
            result_warn_once(session->result, "no-curve",
                             "there is no curve of %s", refused.text);
        return false;
    }
    *APPEND(survey->opened.items, survey->opened.count) = sized;
    free(sized->record.label);
    sized->record.label =
        text_format("%s:" HEAP_KEY "=%s", base->spec.label, size.text);

    *index = session_add_case(session, survey->benchmark, sized);
    struct bench_case *bench = &session->result->cases[*index];
    bench->stage = stage;
    bench->curve = text_copy(base->spec.label);
    bench->fixed_heap_bytes = heap_bytes;
    return true;
}
