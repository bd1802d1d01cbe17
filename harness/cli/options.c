#include "harness/cli/options.h"

#include <getopt.h>
#include <math.h>

#include "harness/resolve/spec.h"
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

static struct vocabulary collect_flags(void)
{
    struct vocabulary all = {0};
    for (const struct option_row *row = option_list; row->name; row++)
        *APPEND(all.flags, all.count) = (struct option){
            row->name,
            row->type == OPTION_FLAG ? no_argument : required_argument, NULL,
            LONG_OPTION};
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
        spec_split_list(&MEMBER(struct words), text);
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

static bool take_flag(struct options *options,
                      const struct vocabulary *vocabulary, size_t index,
                      const char *value, unsigned option_set, struct error *err)
{
    const char *name = vocabulary->flags[index].name;
    const struct option_row *row =
        index < vocabulary->table_count ? &option_list[index] : NULL;
    if (row ? !(row->groups & option_set) : !(option_set & TAKES_WORKLOADS))
        return error_set(err,
                         "--%s does not apply to %s; see gcbench %s --help",
                         name, options->command, options->command);
    if (!row || !row->for_host)
        words_add(&options->forwarded, "--%s%s%s", name, value ? "=" : "",
                  value ? value : "");
    if (row && row->type == OPTION_FILE)
        words_add(&options->input_files, "%s", value);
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
    for (size_t i = 0; length > 3 && vocabulary->flags[i].name; i++)
        if (strncmp(vocabulary->flags[i].name, word + 2, (size_t)length - 2) ==
            0)
            return error_set(err, "unknown option %.*s; did you mean --%s?",
                             length, word, vocabulary->flags[i].name);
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
                           vocabulary.flags[index].has_arg == optional_argument
                               ? switch_value(argc, argv)
                               : optarg,
                           option_set, err);
    }
    for (; ok && optind < argc; optind++)
        words_add(&options->operands, "%s", argv[optind]);
    free(vocabulary.flags);
    return ok;
}

char *options_command_line(const struct options *options)
{
    char *line = text_format("gcbench %s", options->command),
         *quoted = words_quote(&options->arguments);
    if (quoted)
        text_append(&line, " ", "%s", quoted);
    free(quoted);
    return line;
}

void options_release(struct options *options)
{
    words_free(&options->forwarded);
    words_free(&options->input_files);
    words_free(&options->board_files);
    words_free(&options->arguments);
    words_free(&options->operands);
    words_free(&options->specs);
    words_free(&options->outputs);
    words_free(&options->metrics);
    plan_request_release(&options->plan);
}
