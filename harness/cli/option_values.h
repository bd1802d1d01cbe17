/* What the options of a command line hold. */
#ifndef GCBENCH_CLI_OPTION_VALUES_H
#define GCBENCH_CLI_OPTION_VALUES_H

#include "harness/plan/request.h"
#include "harness/plan/settings.h"

/* Groups of options. A command takes the union of some, and an option belongs
 * to one or more. */
enum {
    TAKES_BASICS = 1 << 0,     /* --help and the like. */
    TAKES_OUTPUTS = 1 << 1,    /* Where a result goes, and in what form. */
    TAKES_BOARD = 1 << 2,      /* Where it runs. */
    TAKES_FORKS = 1 << 3,      /* How each fork is started and limited. */
    TAKES_ALLOC = 1 << 4,      /* A list of allocators. */
    TAKES_WORKLOADS = 1 << 5,  /* With all their parameters. */
    TAKES_PROGRAM = 1 << 6,    /* After "--". */
    TAKES_ITERATIONS = 1 << 7, /* What a fork of a workload does. */
    TAKES_ROUNDS = 1 << 8,     /* How many forks are run. */
    TAKES_JUDGING = 1 << 9,    /* What a verdict is about. */

    /* Options that only one command has. */
    FOR_RUN = 1 << 10,
    FOR_TUNE = 1 << 11,
    FOR_SOAK = 1 << 12,
    FOR_GATE = 1 << 13,
    FOR_RECORD = 1 << 14,

    TAKES_RUNS = 1 << 15, /* A program is run many times, and scored. */

    FOR_CHECK_WORKER = 1 << 16,
    FOR_CURVE = 1 << 17,
    TAKES_COMMANDS = 1 << 18, /* Several programs. */
    FOR_MEMORY = 1 << 19,
    FOR_CHECK_MALLOC = 1 << 20,
    FOR_SUITE_LINE = 1 << 21, /* No command has these by itself. */

    REPORTING_COMMAND = TAKES_BASICS | TAKES_OUTPUTS,
    MEASURING_COMMAND = REPORTING_COMMAND | TAKES_BOARD | TAKES_FORKS,
};

struct command;

/* A number that was not given is UNKNOWN, and a share NaN. */
struct options {
    const char *command;
    unsigned option_set;
    const struct command *const *commands; /* All of them, up to a NULL. */
    struct words arguments;                /* All of them, as typed. */
    struct words forwarded;                /* The options that a board needs. */
    struct words work;        /* Those that say what to measure, and where. */
    struct words input_files; /* That OPTION_FILE options name. */
    struct words operands;
    const char *target, *target_dir, *bundle;
    struct words board_files;
    bool board_link;
    struct plan_request plan;
    struct words specs, outputs, metrics;
    const char *format, *cpus, *wrapper, *interleave;
    int64_t mode, time_unit;
    int64_t forks, seed, max_time_ns, timeout_ns, memory_limit_bytes;
    const char *baseline, *candidate, *history;
    int64_t duration_ns, max_pause_ns, min_rounds, max_rounds;
    const char *input;
    char *redirected_input; /* What that points to, if the shell gave it. */
    struct program_steps steps;
    struct words scores, command_lines, command_names;
    const char *suite, *package;
    struct words suite_words; /* That the steps of its programs point into. */
    struct words
        skipped; /* Its programs that are not installed, as NAME=PACKAGE. */
    bool calibrate, report_only, show_output, ignore_failure, check_output;
    double precision, confidence, threshold, max_slowdown;
    bool help, version, quiet, details, gc_log, fail_fast, dry_run, counters,
        no_jitter;
};

static inline bool options_name_program(const struct options *options)
{
    return options->operands.count > 0 || options->command_lines.count > 0 ||
           options->suite;
}

#endif
