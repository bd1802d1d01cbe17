/* What check-malloc found: a table of checks by allocators, and then each
 * failure with its rule. */
#include "harness/report/views/views.h"

static const struct check_outcome *check_named(const struct bench_case *bench,
                                               const char *name)
{
    for (size_t i = 0; i < bench->check_count; i++)
        if (text_equal(bench->checks[i].name, name))
            return &bench->checks[i];
    return NULL;
}

static void add_finding(struct document *document, const struct result *result)
{
    char *sound = NULL, *text = NULL;
    size_t sound_count = 0;
    for (const struct bench_case *bench = result->cases;
         bench < END_OF(result->cases, result->case_count); bench++) {
        char *broken = NULL, *skipped = NULL;
        for (size_t i = 0; i < bench->check_count; i++)
            if (checks_broken_count(&bench->checks[i], 1))
                text_append(&broken, ", ", "%s", bench->checks[i].name);
            else if (bench->checks[i].skipped == MAYBE_YES)
                text_append(&skipped, ", ", "%s", bench->checks[i].name);
        if (broken) {
            text_append(&text, " ", "%s breaks malloc's contract: %s.",
                        bench->label, broken);
        } else if (skipped) {
            text_append(&text, " ",
                        "%s fails no check, but these could not be run: %s.",
                        bench->label, skipped);
        } else if (bench->status == STATUS_OK) {
            text_append(&sound, ", ", "%s", bench->label);
            sound_count++;
        }
        free(broken);
        free(skipped);
    }
    if (sound)
        text_append(&text, " ", "%s pass%s every check of malloc's contract.",
                    sound, sound_count == 1 ? "es" : "");
    document_add(document, BLOCK_FINDING, "%s",
                 text ? text : "No malloc was checked to the end.");
    free(sound);
    free(text);
}

static const char *cell_of(const struct check_outcome *check)
{
    if (!check)
        return "";
    if (check->skipped == MAYBE_YES)
        return "skipped";
    if (check->kind == CHECK_CONTRACT)
        return !check->passed ? "FAILS" : check->detail ? "ok*" : "ok";
    return check->passed ? "caught" : check->detail ? "damaged" : "missed";
}

static void add_table(struct document *document, const struct result *result,
                      const struct bench_case *model, enum check_kind kind,
                      const char *title)
{
    struct table table = {0};
    table_key(&table, "Check");
    for (size_t i = 0; i < result->case_count; i++)
        table_column(&table, "%s", result->cases[i].label);
    for (const struct check_outcome *row = model->checks;
         row < END_OF(model->checks, model->check_count); row++) {
        if (row->kind != kind)
            continue;
        table_text(&table, row->name);
        for (size_t i = 0; i < result->case_count; i++)
            table_text(&table,
                       cell_of(check_named(&result->cases[i], row->name)));
    }
    document_add_table(document, title, &table);
}

/* Allocators with the same detail share a line. */
static void add_details(struct document *document, const struct result *result,
                        const struct check_outcome *row, bool passed)
{
    for (size_t i = 0; i < result->case_count; i++) {
        const struct check_outcome *own =
            check_named(&result->cases[i], row->name);
        char *labels = NULL;
        for (size_t j = 0; own && own->detail && own->passed == passed &&
                           j < result->case_count;
             j++) {
            const struct check_outcome *other =
                check_named(&result->cases[j], row->name);
            if (!other || !text_equal(other->detail, own->detail))
                continue;
            if (j < i)
                break;
            text_append(&labels, ", ", "%s", result->cases[j].label);
        }
        if (labels &&
            (row->kind == CHECK_HARDENING || own->skipped == MAYBE_YES))
            document_add(document, BLOCK_TEXT, "%s on %s: %s.", row->name,
                         labels, own->detail);
        else if (labels && passed)
            document_add(document, BLOCK_TEXT, "* %s on %s: %s.", row->name,
                         labels, own->detail);
        else if (labels)
            document_add(document, BLOCK_FAILURE, "%s on %s: %s. The rule: %s",
                         row->name, labels, own->detail, row->rule);
        free(labels);
    }
}

void view_checks(struct document *document, const struct report *report)
{
    const struct result *result = report->result;
    const struct bench_case *model = NULL;
    add_finding(document, result);
    for (size_t i = 0; i < result->case_count; i++)
        if (result->cases[i].check_count > (model ? model->check_count : 0))
            model = &result->cases[i];
    if (!model)
        return;
    add_table(document, result, model, CHECK_CONTRACT, "Contract");
    for (int passed = 0; passed < 2; passed++)
        for (size_t i = 0; i < model->check_count; i++)
            if (model->checks[i].kind == CHECK_CONTRACT)
                add_details(document, result, &model->checks[i], passed);
    add_table(document, result, model, CHECK_HARDENING,
              "Hardening, for information");
    document_add(
        document, BLOCK_TEXT,
        "Each of these is a bug in the program. caught: the malloc stopped it. "
        "damaged: it crashed or hung by accident. missed: it ran on.");
    for (size_t i = 0; report->style.details && i < model->check_count; i++)
        for (int passed = 0;
             passed < 2 && model->checks[i].kind == CHECK_HARDENING; passed++)
            add_details(document, result, &model->checks[i], passed);
}
