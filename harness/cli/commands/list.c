/* gcbench list: what can be measured here. */
#include "harness/cli/help.h"
#include "harness/cli/outputs.h"
#include "harness/run/contenders.h"
#include "harness/run/worker_runner.h"

static void list_allocator(const struct known_allocator *known)
{
    struct error err;
    struct contender *contender =
        contender_open(known->name, NULL,
                       &(struct run_settings){.runner = &worker_runner}, &err);
    if (!contender) {
        const char *cause = err.text + strlen(known->name) + strlen(": ");
        help_entry(stdout, known->name, cause);
        return;
    }
    const struct allocator_record *record = &contender->allocator->record;
    const char *version = record->version ? record->version : "";
    help_entry(stdout, brief_format("%s %s", known->name, version).text,
               known->summary);
    if (record->library)
        printf("    %s\n", record->library);
    contender_free(contender);
}

static void list_settings(void)
{
    puts("\nKeys of a SPEC, as in --alloc=bdwgc:heap=3x:batch=1");
    help_entry(stdout, "any", help_common_keys);
    for (size_t i = 0; catalog[i]; i++) {
        const struct known_allocator *known = catalog[i];
        if (known->settings.style == SETTINGS_NONE)
            continue;
        if (known->settings.params) {
            printf("  %s\n", known->name);
            help_params(stdout, known->settings.params, "  ", help_entry);
        } else {
            help_entry(stdout, known->name, help_own_keys);
        }
    }
}

static int list(struct options *options, struct error *err)
{
    if (options->operands.count > 0) {
        error_set(err, "list takes no arguments");
        return EXIT_USAGE;
    }
    puts("Allocators");
    for (size_t i = 0; catalog[i]; i++)
        list_allocator(catalog[i]);
    list_settings();
    puts("\nWorkloads and their parameters");
    for (const struct workload *const *each = workload_list; *each; each++) {
        help_entry(stdout, (*each)->name, (*each)->summary);
        help_params(stdout, (*each)->params, "  --", help_entry);
        for (const struct preset *preset = (*each)->presets;
             preset && preset->name; preset++)
            help_entry(stdout, brief_format("  --preset=%s", preset->name).text,
                       preset->values);
    }
    return outputs_flush_stdout(err) ? EXIT_CLEAN : EXIT_FAILED;
}

const struct command command_list_all = {
    "list",
    TAKES_BASICS | TAKES_BOARD,
    "",
    "show the allocators found, their settings, the workloads and their "
    "parameters",
    "gcbench list",
    list};
