/* The driver. It runs no workload and loads no allocator under test. */
#include <gsl/gsl_errno.h>
#include <locale.h>
#include <signal.h>
#include <strings.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/base/suggest.h"
#include "harness/cli/board_link.h"
#include "harness/cli/help.h"
#include "harness/cli/outputs.h"
#include "harness/cli/remote.h"
#include "harness/model/secrets.h"
#include "harness/process/interrupt.h"
#include "harness/resolve/install.h"

/* One line for each command. */
/* clang-format off */
#define COMMANDS(X) \
    X(run) \
    X(list_all) \
    X(report) \
    X(compare) \
    X(gate) \
    X(tune) \
    X(curve) \
    X(soak) \
    X(exec) \
    X(memory) \
    X(record) \
    X(check_malloc) \
    X(check_worker) \
    X(generate) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const struct command command_##name;
#define ENTRY(name) &command_##name,

COMMANDS(DECLARE)

/* The first is the default. */
static const struct command *const command_list[] = {COMMANDS(ENTRY) NULL};

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; name && command_list[i]; i++)
        if (strcasecmp(command_list[i]->name, name) == 0)
            return command_list[i];
    return NULL;
}

/* For a first word that is no command and no option. */
static bool suggest_command(const char *word, struct error *err)
{
    struct suggestion nearest = {word};
    for (size_t i = 0; word && *word != '-' && command_list[i]; i++)
        suggest_offer(&nearest, command_list[i]->name);
    if (nearest.name)
        error_set(err, "unknown command '%s'; did you mean %s?", word,
                  nearest.name);
    return nearest.name != NULL;
}

/* Forks inherit the limit, and their overflow would be blamed on an allocator.
 */
static bool check_stack_limit(struct error *err)
{
    enum { LEAST_STACK_KIB = 256 };
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) != 0 ||
        stack.rlim_cur >= LEAST_STACK_KIB * KIB)
        return true;
    return error_set(
        err, "the stack is limited to %d KiB; raise that with ulimit -s %d",
        (int)(stack.rlim_cur / KIB), LEAST_STACK_KIB);
}

/* Otherwise every reading of a fork would be of some other process. */
static bool check_proc(struct error *err)
{
    char own[16] = "";
    return readlink("/proc/self", own, sizeof own - 1) < 0 ||
           strtol(own, NULL, 10) == getpid() ||
           error_set(err, "/proc belongs to another PID namespace, so no "
                          "process can be watched; mount a new one, as "
                          "unshare --mount-proc does");
}

static int dispatch(const struct command *command, struct options *options,
                    struct error *err)
{
    options->commands = command_list;
    install_map_files(&options->board_files);
    if (options->board_link)
        board_link_open();
    bool watches =
        options->option_set & (TAKES_FORKS | TAKES_PROGRAM) && !options->target;
    if (!options->help && !options->version && watches && !check_proc(err))
        return EXIT_USAGE;
    const char *pasted = secrets_of_process()->pasted_name;
    if (pasted && options->option_set & (TAKES_FORKS | TAKES_PROGRAM)) {
        error_set(err, "a report hid the value of %s; put it back in", pasted);
        return EXIT_USAGE;
    }
    if (!options->help && !options->version)
        return options->target ? remote_run(options, err)
                               : command->run(options, err);
    if (options->help)
        help_print(stdout, command, command_list);
    else
        puts("gcbench " GCBENCH_VERSION);
    return outputs_flush_stdout(err) ? EXIT_CLEAN : EXIT_FAILED;
}

int main(int argc, char **argv)
{
    /* Both would end the process where an error or a NaN is wanted. */
    gsl_set_error_handler_off();
    signal(SIGXFSZ, SIG_IGN);
    interrupt_catch();
    setlocale(LC_CTYPE, "C.UTF-8"); /* For the widths of characters. */

    secrets_learn(secrets_of_process(), argv, environ);

    /* "help tune" is "tune --help". */
    if (argc > 1 && strcasecmp(argv[1], "help") == 0) {
        static char help_flag_word[] = "--help";
        int topic = argc > 2 ? 2 : 1;
        argv[1] = argv[topic];
        argv[topic] = help_flag_word;
    }
    const struct command *named = find_command(argv[1]),
                         *command = named ? named : command_list[0];
    int skipped = named != NULL, status = EXIT_USAGE;
    struct options options = {0};
    struct error err = {""};
    bool is_mistyped = !named && suggest_command(argv[1], &err);
    if (!is_mistyped && check_stack_limit(&err) &&
        options_parse(&options, command->name, command->option_set,
                      argc - skipped, argv + skipped, &err))
        status = dispatch(command, &options, &err);
    if (options.report_only &&
        (status == EXIT_FINDING || status == EXIT_INCONCLUSIVE))
        status = EXIT_CLEAN;
    options_release(&options);

    char *message = text_copy(err.text);
    secrets_scrub(secrets_of_process(), &message);
    if (*message)
        fprintf(stderr, "gcbench: %s\n", message);
    free(message);
    return interrupt_signal() ? EXIT_SIGNAL_BASE + interrupt_signal() : status;
}
