#include "allocators/catalog.h"
#include "harness/report/views/views.h"

static void append_text(char **line, json_t *machine, const char *key,
                        const char *format_label)
{
    const char *text = json_string_value(json_object_get(machine, key));
    if (text)
        text_append(line, ", ", "%s%s", format_label, text);
}

static void append_cores(char **line, json_t *cores)
{
    size_t i;
    json_t *kind;
    json_array_foreach (cores, i, kind) {
        const char *name = json_string_value(json_object_get(kind, "name"));
        double khz = json_number_value(json_object_get(kind, "max_khz"));
        if (name || khz > 0)
            text_append(line, ", ", "%zu x %s%s",
                        json_array_size(json_object_get(kind, "cpus")),
                        name ? name : "core",
                        khz > 0 ? brief_format(" at %.2f GHz", khz / 1e6).text
                                : "");
    }
}

char *view_machine_line(json_t *machine)
{
    char *line = json_is_true(json_object_get(machine, "emulated"))
                     ? text_copy("EMULATED")
                     : NULL;
    append_text(&line, machine, "board", "");
    append_cores(&line, json_object_get(machine, "cores"));
    append_text(&line, machine, "cpu", "");
    append_text(&line, machine, "architecture", "");
    json_int_t cpus = json_integer_value(json_object_get(machine, "cpus"));
    double memory_bytes =
        json_number_value(json_object_get(machine, "memory_bytes"));
    if (cpus > 0)
        text_append(&line, ", ", "%" JSON_INTEGER_FORMAT " CPU%s", cpus,
                    cpus == 1 ? "" : "s");
    double quota_cpus =
        json_number_value(json_object_get(machine, "quota_cpus"));
    if (quota_cpus > 0)
        text_append(&line, " ", "with a quota of %g", quota_cpus);
    if (memory_bytes > 0)
        text_append(&line, ", ", "%s", units_bytes(memory_bytes).text);
    append_text(&line, machine, "os", "");
    append_text(&line, machine, "kernel", "Linux ");
    return line ? line : text_copy("not recorded");
}

/* The caller frees it. */
static char *list_versions(const struct result *result)
{
    json_t *seen = json_object();
    char *line = NULL;
    for (size_t i = 0; i < result->case_count; i++) {
        const struct allocator_record *allocator = &result->cases[i].allocator;
        if (!allocator->version || case_is_reference(&result->cases[i]))
            continue;
        /* Builds of one allocator are told apart by their labels. */
        bool other_build = json_object_get(allocator->settings, "lib") ||
                           json_object_get(allocator->settings, "worker") ||
                           json_object_get(allocator->settings, "run") ||
                           json_object_get(allocator->settings, "java");
        char *entry = text_format(
            "%s %s", other_build ? allocator->label : allocator->name,
            allocator->version);
        if (json_object_get(allocator->effective, "libc"))
            text_append(&entry, " ", "(the bundle's glibc)");
        if (!json_object_get(seen, entry))
            text_append(&line, ", ", "%s", entry);
        json_object_set_new(seen, entry, json_true());
        free(entry);
    }
    const char *own =
        json_string_value(json_object_get(result->build, "version"));
    if (own)
        text_append(&line, ", ", "gcbench %s", own);
    json_decref(seen);
    return line;
}

static bool is_used(const struct result *result,
                    const struct known_allocator *known)
{
    for (size_t i = 0; i < result->case_count; i++) {
        const struct allocator_record *allocator = &result->cases[i].allocator;
        if (result->cases[i].stage != STAGE_TRIAL &&
            result->cases[i].stage != STAGE_REFERENCE &&
            text_equal(allocator->name, known->name) &&
            !json_object_get(allocator->settings, "lib"))
            return true;
    }
    return false;
}

static void add_remarks(struct document *document, const struct result *result)
{
    for (size_t i = 0; catalog[i]; i++) {
        const char *remark = catalog[i]->remark ? catalog[i]->remark
                                                : catalog[i]->backend->remark;
        /* A runtime's remark is about its worker. */
        bool is_programs = catalog[i]->backend->runtime &&
                           result->case_count > 0 && result->cases->command;
        if (remark && !is_programs && is_used(result, catalog[i]))
            document_add(document, BLOCK_TEXT, "%s", remark);
    }
}

void view_setting(struct document *document, const struct report *report)
{
    const struct result *result = report->result;
    if (!report_is_short(report) || !report_offers_choice(report))
        add_remarks(document, result);
    char *versions = list_versions(result),
         *text = versions ? text_format("Versions: %s.", versions) : NULL;
    for (size_t i = 0; i < GREATER(result->source_count, 1); i++) {
        const struct source *source =
            result->source_count ? &result->sources[i] : NULL;
        char *line =
            view_machine_line(source ? source->machine : result->machine);
        text_append(&text, " ", "Machine%s%s: %s.", source ? " of " : "",
                    source ? source->file : "", line);
        free(line);
    }
    document_add(document, BLOCK_TEXT, "%s", text);
    free(versions);
    free(text);
}

static void add_command(struct document *document, const char *what,
                        const char *command_line)
{
    if (!command_line)
        return;
    document_add(document, BLOCK_TEXT, "To repeat %s:", what);
    document_add(document, BLOCK_CODE, "%s", command_line);
}

void view_commands(struct document *document, const struct result *result)
{
    add_command(document, "this run", result->command_line);
    for (size_t i = 0; i < result->source_count; i++)
        add_command(document, result->sources[i].file,
                    result->sources[i].command_line);
}
