#include "harness/cli/programs.h"

#include "harness/cli/suite/suite.h"
#include "harness/model/secrets.h"
#include "harness/program/check.h"
#include "harness/resolve/install.h"

static struct program *add_program(struct options *options)
{
    struct program *program =
        APPEND(options->plan.programs, options->plan.program_count);
    *program = (struct program){
        .input = options->input ? install_user_file(options->input) : NULL,
        .steps = options->steps,
        .warmup = UNKNOWN,
        .iterations = UNKNOWN,
        .score_count = options->scores.count,
        .ignores_failure = options->ignore_failure,
        .checks_output = options->check_output};
    return program;
}

static bool is_label_taken(const struct plan_request *plan,
                           const struct program *program)
{
    for (const struct program *other = plan->programs; other < program; other++)
        if (text_equal(other->label, program->label))
            return true;
    return false;
}

static bool add_command_line(struct options *options, size_t index,
                             struct error *err)
{
    const char *line = options->command_lines.items[index];
    struct program *program = add_program(options);
    line += strspn(line, " \t");
    if (line[strcspn(line, "=/ \t")] == '=')
        words_add(&program->command, "env");
    if (!words_expand(&program->command, line) || program->command.count == 0)
        return error_set(
            err, "--command: expected one command and its arguments; "
                 "for a pipe, a redirection or $1, write sh -c 'COMMAND'");
    words_add_all(&options->input_files, &program->command);
    program->text = secrets_hide_line(secrets_of_process(), line);
    program->runs_as_is =
        options->specs.count == 0 && !options->baseline && !options->candidate;
    bool is_named = index < options->command_names.count;
    if (is_named || options->command_lines.count > 1)
        program->label = text_blank_controls(text_copy(
            is_named ? options->command_names.items[index] : program->text));
    if (program->label && is_label_taken(&options->plan, program)) {
        if (is_named)
            return error_set(
                err,
                "two commands are named '%s'; give each its own --command-name",
                program->label);
        text_append(&program->label, " ", "(%zu)", index + 1);
    }
    return true;
}

static bool check_options(const struct options *options, struct error *err)
{
    const struct program_steps *steps = &options->steps;
    bool needs_program =
        !(options->option_set & (TAKES_WORKLOADS | FOR_CHECK_MALLOC)) ||
        options->input || options->show_output || options->ignore_failure ||
        options->check_output || steps->prepare || steps->conclude ||
        steps->load || options->scores.count > 0;
    if (options->operands.count > 0 && !(options->option_set & TAKES_PROGRAM))
        return error_set(err,
                         "unexpected word '%s'; see gcbench --help for the "
                         "commands, and give allocators as --alloc=NAME",
                         options->operands.items[0]);
    if (options->operands.count > 0 && options->command_lines.count > 0)
        return error_set(err,
                         "unexpected word '%s'; with --command, give each "
                         "program as one quoted --command='WORDS'",
                         options->operands.items[0]);
    if (options->command_names.count > options->command_lines.count)
        return error_set(
            err,
            "there are more of --command-name than of --command; remove one");
    if (steps->ready && !steps->load)
        return error_set(err, "--ready is for a server; give the work that it "
                              "should do as --load");
    return options_name_program(options) || !needs_program ||
           error_set(err,
                     "this needs a command: gcbench %s [OPTION...] -- COMMAND "
                     "[ARG...]",
                     options->command);
}

bool programs_read(struct options *options, struct error *err)
{
    if (!check_options(options, err))
        return false;
    if (options->suite)
        return suite_read(options, err);
    if (options->operands.count > 0) {
        struct program *program = add_program(options);
        words_add_all(&program->command, &options->operands);
        program->text =
            secrets_hide_words(secrets_of_process(), &options->operands);
    }
    for (size_t i = 0; i < options->command_lines.count; i++)
        if (!add_command_line(options, i, err))
            return false;
    for (size_t i = 0; i < options->plan.program_count; i++) {
        struct program *program = &options->plan.programs[i];
        if (!program_check(program, err))
            return false;
        program->inputs = program_digest_inputs(program);
    }
    return true;
}
