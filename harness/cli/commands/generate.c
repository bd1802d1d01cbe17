/* gcbench generate: files that are made from the program's own tables. */
#include "harness/cli/command.h"
#include "harness/cli/completion.h"
#include "harness/cli/man_page.h"
#include "harness/cli/outputs.h"
#include "harness/report/formats/schema.h"

static int generate(struct options *options, struct error *err)
{
    static const char *const names[] = {"schema", "man", "bash", NULL};
    static void (*const writers[])(FILE *) = {schema_write, man_page_write,
                                              completion_write};
    uint64_t index;
    if (!units_parse_choice(
            options->operands.count == 1 ? options->operands.items[0] : "",
            names, &index, err))
        return EXIT_USAGE;
    writers[index](stdout);
    return outputs_flush_stdout(err) ? EXIT_CLEAN : EXIT_FAILED;
}

const struct command command_generate = {
    "generate",
    FOR_LIST,
    " schema|man|bash",
    "print the result file's JSON Schema, the man page or the bash completion",
    "gcbench generate schema",
    generate};
