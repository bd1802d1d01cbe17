/* Which board is faster, and what sets the boards apart. */
#include <math.h>
#include <string.h>

#include "harness/analysis/findings/boards.h"
#include "harness/report/views/views.h"

static char *join(const struct words *words)
{
    char *text = NULL;
    for (size_t i = 0; i < words->count; i++)
        text_append(&text, ", ", "%s", words->items[i]);
    return text ? text : text_copy("");
}

static bool is_emulated(const struct source *source)
{
    return json_is_true(json_object_get(source->machine, "emulated"));
}

static void add_finding(struct document *document, const struct result *result,
                        const struct boards *boards)
{
    char *sentence = NULL;
    for (size_t i = 1; i < boards->count; i++) {
        struct ratio ratio = boards->items[i].ratio;
        text_append(&sentence, "; ",
                    result->score_count > 0 ? "%s scores %s times worse%s"
                                            : "%s takes %s times as long%s",
                    result->sources[i].file, view_ratio(ratio).text,
                    ratio_differs(ratio) ? "" : ", which shows no difference");
    }
    if (sentence)
        document_add(document, BLOCK_FINDING, "Against %s, %s.",
                     result->sources->file, sentence);
    free(sentence);
    for (size_t i = 0; i < boards->count; i++)
        if (is_emulated(&result->sources[i]))
            document_add(document, BLOCK_FAILURE,
                         "%s was emulated, so its score is the emulator's.",
                         result->sources[i].file);
}

static void add_scores(struct document *document, const struct report *report,
                       const struct boards *boards)
{
    struct table table = {0};
    table_key(&table, "Board");
    table_column(&table, "Score (%s)", report->unit.name.text);
    table_columns(&table, "Over the first,Best allocator");
    for (size_t i = 0; i < boards->count; i++) {
        const struct board_score *board = &boards->items[i];
        char *leaders = join(&board->leaders);
        table_text(&table, report->result->sources[i].file);
        table_text(&table,
                   units_number(board->score * report->unit.factor).text);
        table_text(&table, view_ratio(board->ratio).text);
        table_cell(&table, "%s%s", board->leaders.count > 1 ? "one of " : "",
                   leaders);
        free(leaders);
    }
    document_add_table(document, NULL, &table);
    char *allocators = join(&boards->allocators);
    document_add(document, BLOCK_TEXT,
                 "A board's score is the geometric mean over %zu benchmark%s "
                 "on %s, in the rounds that all of those ran.",
                 boards->benchmark_count,
                 boards->benchmark_count == 1 ? "" : "s", allocators);
    free(allocators);
}

/* A combined result puts each file's name before its warnings. */
static bool was_throttled(const struct result *result,
                          const struct source *source)
{
    for (size_t i = 0; i < result->warning_count; i++) {
        const struct warning *warning = &result->warnings[i];
        bool is_throttling = text_equal(warning->code, "throttling") ||
                             text_equal(warning->code, "cpu-quota");
        if (is_throttling && text_starts_with(warning->message, source->file) &&
            warning->message[strlen(source->file)] == ':')
            return true;
    }
    return false;
}

static struct brief show_cores(json_t *cores, bool as_frequency)
{
    struct brief text = {""};
    size_t i;
    json_t *kind;
    json_array_foreach (cores, i, kind) {
        const char *name = json_string_value(json_object_get(kind, "name"));
        double khz = json_number_value(json_object_get(kind, "max_khz"));
        size_t count = json_array_size(json_object_get(kind, "cpus"));
        const char *comma = *text.text ? ", " : "";
        if (as_frequency && khz > 0)
            text = brief_format("%s%s%.2f GHz", text.text, comma, khz / 1e6);
        else if (!as_frequency && name)
            text = brief_format("%s%s%zu x %s", text.text, comma, count, name);
    }
    return text;
}

enum form {
    FORM_PLAIN,
    FORM_BYTES,
    FORM_CORES,
    FORM_FREQUENCY,
    FORM_THROTTLED
};

static const struct aspect {
    const char *title, *key;
    enum form form;
} aspects[] = {
    {"Board", "board"},
    {"CPU", "cpu"},
    {"Cores", "cores", FORM_CORES},
    {"CPUs used", "cpus"},
    {"CPU quota", "quota_cpus"},
    {"Top frequency", "cores", FORM_FREQUENCY},
    {"Governor", "governor"},
    {"Throttled", "", FORM_THROTTLED},
    {"Architecture", "architecture"},
    {"Memory", "memory_bytes", FORM_BYTES},
    {"Page size", "page_bytes", FORM_BYTES},
    {"Huge pages", "huge_pages"},
    {"Kernel", "kernel"},
};

static struct brief show_aspect(const struct result *result,
                                const struct source *source,
                                const struct aspect *aspect)
{
    json_t *value = json_object_get(source->machine, aspect->key);
    if (aspect->form == FORM_THROTTLED)
        return brief_format("%s", was_throttled(result, source) ? "yes" : "no");
    if (aspect->form == FORM_CORES || aspect->form == FORM_FREQUENCY)
        return show_cores(value, aspect->form == FORM_FREQUENCY);
    if (!json_is_number(value))
        return brief_format(
            "%s", json_is_string(value) ? json_string_value(value) : "");
    return aspect->form == FORM_BYTES
               ? units_bytes(json_number_value(value))
               : brief_format("%g", json_number_value(value));
}

static void add_differences(struct document *document,
                            const struct result *result)
{
    struct table table = {0};
    table_key(&table, "");
    for (size_t i = 0; i < result->source_count; i++)
        table_column(&table, "%s", result->sources[i].file);
    for (const struct aspect *aspect = aspects;
         aspect < aspects + COUNT_OF(aspects); aspect++) {
        struct brief first = show_aspect(result, result->sources, aspect);
        bool differs = false;
        for (size_t i = 1; i < result->source_count; i++)
            differs |= !text_equal(
                show_aspect(result, &result->sources[i], aspect).text,
                first.text);
        if (!differs)
            continue;
        table_text(&table, aspect->title);
        for (size_t i = 0; i < result->source_count; i++) {
            struct brief shown =
                show_aspect(result, &result->sources[i], aspect);
            table_text(&table, *shown.text ? shown.text : "-");
        }
    }
    document_add_table(document, "What differs", &table);
}

void view_boards(struct document *document, const struct report *report)
{
    struct boards boards;
    boards_init(&boards, report->analysis);
    if (boards.refusal) {
        document_add(document, BLOCK_FINDING,
                     "These runs get no score against each other: %s.",
                     boards.refusal);
    } else {
        add_finding(document, report->result, &boards);
        add_scores(document, report, &boards);
    }
    add_differences(document, report->result);
    boards_release(&boards);
}
