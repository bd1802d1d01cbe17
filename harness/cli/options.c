#include "harness/cli/options.h"

#include <getopt.h>
#include <math.h>

#include "harness/base/suggest.h"
#include "harness/model/secrets.h"
#include "harness/plan/plan.h"
#include "harness/program/input.h"
#include "harness/resolve/spec.h"
#include "harness/resolve/spec_list.h"
#include "harness/workload/workload.h"

#define MEMBER(type) (*(type *)(void *)((char *)options + row->offset))

enum { OPERAND = 1, LONG_OPTION = 256 };

/* Everything that getopt_long should know: the table, then the parameters. */
struct vocabulary {
    struct option *flags;
    size_t count, table_count;
};

static bool has_flag(const struct vocabulary *vocabulary, const char *name,
                     size_t length)
{
    for (size_t i = 0; i < vocabulary->count; i++) {
        const char *known = vocabulary->flags[i].name;
        if (known && strncmp(known, name, length) == 0 && !known[length])
            return true;
    }
    return false;
}

static int argument_of(const struct option_row *row)
{
    if (row->type == OPTION_FLAG)
        return no_argument;
    return row->alone ? optional_argument : required_argument;
}

static struct vocabulary collect_flags(void)
{
    struct vocabulary all = {0};
    for (const struct option_row *row = option_list; row->name; row++)
        *APPEND(all.flags, all.count) =
            (struct option){row->name, argument_of(row), NULL, LONG_OPTION};
    all.table_count = all.count;
    for (const struct workload *const *each = workload_list; *each; each++)
        for (const struct param *param = (*each)->params; param->name; param++)
            if (!has_flag(&all, param->name, strlen(param->name)))
                *APPEND(all.flags, all.count) = (struct option){
                    param->name,
                    param->type == PARAM_SWITCH ? optional_argument
                                                : required_argument,
                    NULL, LONG_OPTION};
    (void)APPEND(all.flags, all.count);
    return all;
}

static bool parse_share(const struct option_row *row, const char *text,
                        double *share, struct error *err)
{
    double percent;
    if (!units_parse_real(text, "%", &percent, err))
        return false;
    if (percent < row->min_percent || percent > row->max_percent)
        return error_set(err,
                         "%s is out of range; give a percentage from %g to %g",
                         text, row->min_percent, row->max_percent);
    /* Through decimal text, so that 99.9 is saved as 0.999. */
    *share = strtod(brief_format("%.12g", percent / 100).text, NULL);
    return true;
}

static bool store(struct options *options, const struct option_row *row,
                  const char *text, struct error *err)
{
    if (row->type != OPTION_FLAG && (!text || !*text))
        return error_set(err, "the value is empty; expected %s", row->value);
    switch (row->type) {
    case OPTION_FLAG:
        MEMBER(bool) = true;
        break;
    case OPTION_TEXT:
    case OPTION_FILE:
        MEMBER(const char *) = text;
        break;
    case OPTION_FILES:
        words_add(&MEMBER(struct words), "%s", text);
        break;
    case OPTION_NAMES:
        words_split(&MEMBER(struct words), text, ",");
        break;
    case OPTION_SPECS:
        spec_list_expand(&MEMBER(struct words), text, PLAN_MAX_CASES);
        break;
    case OPTION_NUMBER:
        return param_parse(&row->param, text, &MEMBER(uint64_t), err);
    case OPTION_SHARE:
        return parse_share(row, text, &MEMBER(double), err);
    case OPTION_AXIS:
        plan_request_set(&options->plan, row->name, text);
        break;
    }
    return true;
}

/* A switch stands alone, or takes the next word if that is a value for it. */
static const char *switch_value(int argc, char **argv)
{
    if (optarg)
        return optarg;
    if (optind == argc)
        return "1";
    uint64_t on;
    struct error not_a_value;
    struct brief first =
        brief_format("%.*s", (int)strcspn(argv[optind], ","), argv[optind]);
    return units_parse_switch(first.text, &on, &not_a_value) ? argv[optind++]
                                                             : "1";
}

static const char *value_of(const struct vocabulary *vocabulary, size_t index,
                            int argc, char **argv)
{
    if (vocabulary->flags[index].has_arg != optional_argument)
        return optarg;
    if (index >= vocabulary->table_count)
        return switch_value(argc, argv);
    return optarg ? optarg : option_list[index].alone;
}

/* As opposed to who takes part, for how long, and how it is reported. */
static bool describes_work(const struct option_row *row)
{
    unsigned others = TAKES_ALLOC | TAKES_ROUNDS | TAKES_OUTPUTS | TAKES_BASICS;
    if (row->offset == offsetof(struct options, metrics))
        return true;
    return row->help && !(row->groups & others) &&
           row->offset != offsetof(struct options, max_time_ns);
}

static bool take_flag(struct options *options,
                      const struct vocabulary *vocabulary, size_t index,
                      const char *value, unsigned option_set, struct error *err)
{
    const char *name = vocabulary->flags[index].name;
    const struct option_row *row =
        index < vocabulary->table_count ? &option_list[index] : NULL;
    if (row ? !(row->groups & option_set) : !(option_set & TAKES_WORKLOADS))
        return option_set == FOR_SUITE_LINE
                   ? error_set(err,
                               "--%s is not about one program; give it on the "
                               "command line",
                               name)
                   : error_set(
                         err,
                         "--%s does not apply to %s; see gcbench %s --help",
                         name, options->command, options->command);
    if (!row || !row->for_host)
        words_add(&options->forwarded, "--%s%s%s", name, value ? "=" : "",
                  value ? value : "");
    if (!row || describes_work(row))
        words_add(&options->work, "--%s%s%s", name, value ? "=" : "",
                  value ? value : "");
    if (row && row->type == OPTION_FILE)
        words_add(&options->input_files, "%s", value);
    if ((!row || row->type == OPTION_AXIS) &&
        !units_check_list(brief_format("--%s=", name).text, value, err))
        return false;
    if (row && row->value && text_starts_with(row->value, "SPEC") &&
        !spec_list_check(value, err))
        return error_prefix(err, "--%s: ", name);
    if (row)
        return store(options, row, value, err) ||
               error_prefix(err, "--%s: ", name);
    plan_request_set(&options->plan, name, value);
    return true;
}

static bool refuse_word(const struct vocabulary *vocabulary, const char *word,
                        struct error *err)
{
    int length = (int)strcspn(word, "=");
    if (length > 2 && has_flag(vocabulary, word + 2, (size_t)length - 2))
        return error_set(
            err, word[length] ? "%.*s takes no value" : "%.*s needs a value",
            length, word);
    /* One dash for two is a slip too. */
    size_t dashes = strspn(word, "-");
    struct brief typed =
        brief_format("%.*s", length - (int)dashes, word + dashes);
    struct suggestion nearest = {typed.text};
    for (size_t i = 0; vocabulary->flags[i].name; i++)
        suggest_offer(&nearest, vocabulary->flags[i].name);
    for (size_t i = 0;
         !nearest.name && strlen(typed.text) > 1 && vocabulary->flags[i].name;
         i++)
        if (text_starts_with(vocabulary->flags[i].name, typed.text))
            nearest.name = vocabulary->flags[i].name;
    if (nearest.name)
        return error_set(err, "unknown option %.*s; did you mean --%s?", length,
                         word, nearest.name);
    return error_set(err, "unknown option %.*s; see gcbench --help", length,
                     word);
}

static void set_unknown(struct options *options)
{
    for (const struct option_row *row = option_list; row->name; row++) {
        if (row->type == OPTION_NUMBER)
            MEMBER(int64_t) = UNKNOWN;
        else if (row->type == OPTION_SHARE)
            MEMBER(double) = NAN;
    }
}

/* As if a file on standard input had been given as --input. */
static bool adopt_input(struct options *options,
                        const struct vocabulary *vocabulary, struct error *err)
{
    options->redirected_input = input_redirected_file();
    if (!options->redirected_input)
        return input_check(err);
    size_t index = 0;
    while (!text_equal(option_list[index].name, "input"))
        index++;
    return take_flag(options, vocabulary, index, options->redirected_input,
                     options->option_set, err);
}

bool options_parse(struct options *options, const char *command,
                   unsigned option_set, int argc, char **argv,
                   struct error *err)
{
    *options = (struct options){.command = command, .option_set = option_set};
    set_unknown(options);
    for (int i = 1; i < argc; i++)
        words_add(&options->arguments, "%s", argv[i]);

    struct vocabulary vocabulary = collect_flags();
    bool ok = true;
    opterr = 0;
    optind = 1;
    for (int code, index, at = optind;
         ok && (code = getopt_long(argc, argv, "-hq", vocabulary.flags,
                                   &index)) != -1;
         at = optind) {
        const char *word = argv[at];
        /* From a command's name on, every word is the command's. */
        if (code == OPERAND && option_set & TAKES_PROGRAM) {
            optind--;
            break;
        }
        if (code == OPERAND)
            words_add(&options->operands, "%s", optarg);
        else if (code == 'h')
            options->help = true;
        else if (code == 'q')
            options->quiet = true;
        /* An abbreviation accepted today would break when a flag is added. */
        else if (code != LONG_OPTION ||
                 strcspn(word + 2, "=") != strlen(vocabulary.flags[index].name))
            ok = refuse_word(&vocabulary, word, err);
        else
            ok = take_flag(options, &vocabulary, (size_t)index,
                           value_of(&vocabulary, (size_t)index, argc, argv),
                           option_set, err);
    }
    for (; ok && optind < argc; optind++)
        words_add(&options->operands, "%s", argv[optind]);
    if (ok && option_set & TAKES_PROGRAM && options_name_program(options) &&
        !options->input && !options->board_link && !options->suite)
        ok = adopt_input(options, &vocabulary, err);
    free(vocabulary.flags);
    return ok;
}

void options_record(const struct options *options, struct result *result)
{
    char *quoted =
        secrets_hide_words(secrets_of_process(), &options->arguments);
    free(result->command_line);
    result->command_line = text_format("gcbench %s%s%s", options->command,
                                       *quoted ? " " : "", quoted);
    free(quoted);

    struct words work = {0};
    words_add_all(&work, &options->work);
    if (options->operands.count > 0)
        words_add(&work, "--");
    words_add_all(&work, &options->operands);
    quoted = secrets_hide_words(secrets_of_process(), &work);
    if (options->option_set & TAKES_ROUNDS)
        text_replace(&result->work_arguments, quoted);
    free(quoted);
    words_free(&work);
}

void options_release(struct options *options)
{
    free(options->redirected_input);
    words_free(&options->forwarded);
    words_free(&options->work);
    words_free(&options->input_files);
    words_free(&options->board_files);
    words_free(&options->arguments);
    words_free(&options->operands);
    words_free(&options->command_lines);
    words_free(&options->command_names);
    words_free(&options->specs);
    words_free(&options->outputs);
    words_free(&options->metrics);
    words_free(&options->scores);
    words_free(&options->suite_words);
    words_free(&options->skipped);
    plan_request_release(&options->plan);
}
