/* gcbench generate: files that are made from the program's own tables. */
#include "harness/cli/command.h"
#include "harness/cli/completion.h"
#include "harness/cli/man_page.h"
#include "harness/cli/outputs.h"
#include "harness/report/formats/schema.h"

static int generate(struct options *options, struct error *err)
{
    enum { SCHEMA, MAN, BASH };
    static const char *const names[] = {"schema", "man", "bash", NULL};
    const char *name =
        options->operands.count == 1 ? options->operands.items[0] : "";
    uint64_t file;
    if (!units_parse_choice(name, names, &file, err))
        return EXIT_USAGE;
    if (file == SCHEMA)
        schema_write(stdout);
    else if (file == MAN)
        man_page_write(stdout, options->commands);
    else
        completion_write(stdout, options->commands);
    return outputs_flush_stdout(err) ? EXIT_CLEAN : EXIT_FAILED;
}

const struct command command_generate = {
    "generate",
    TAKES_BASICS | TAKES_BOARD,
    " schema|man|bash",
    "print the result file's JSON Schema, the man page or the bash completion",
    "gcbench generate schema",
    generate};
