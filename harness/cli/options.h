/* The command line. An option is one row of the table in option_list.c. */
#ifndef GCBENCH_CLI_OPTIONS_H
#define GCBENCH_CLI_OPTIONS_H

#include "harness/plan/plan.h"

enum {
    FOR_RUN = 1 << 0,
    FOR_LIST = 1 << 1,
    FOR_REPORT = 1 << 2,
    FOR_COMPARE = 1 << 3,
    FOR_TUNE = 1 << 4,
    FOR_SOAK = 1 << 5,
    FOR_GATE = 1 << 6,
    FOR_EXEC = 1 << 7,
};

/* A number that was not given is UNKNOWN, and a share NaN. */
struct options {
    const char *command;
    unsigned option_set;
    struct words arguments;   /* All of them, as typed. */
    struct words forwarded;   /* The options that a board needs. */
    struct words input_files; /* That OPTION_FILE options name. */
    struct words operands;
    const char *target, *target_dir, *bundle;
    struct words board_files;
    bool board_link;
    struct plan_request plan;
    struct words specs, outputs, metrics;
    const char *format, *cpus, *wrapper;
    int64_t mode, time_unit;
    int64_t forks, seed, max_time_ns, timeout_ns, memory_limit_bytes;
    const char *baseline, *candidate, *history;
    int64_t duration_ns, max_pause_ns, min_rounds, max_rounds;
    const char *input;
    bool calibrate, report_only, show_output;
    double precision, confidence, threshold;
    bool help, version, quiet, details, gc_log, fail_fast, dry_run, counters,
        no_jitter;
};

enum option_type {
    OPTION_FLAG,   /* bool */
    OPTION_TEXT,   /* const char * */
    OPTION_FILE,   /* const char * */
    OPTION_FILES,  /* struct words: repeatable, but never a list */
    OPTION_NAMES,  /* struct words: repeatable, and a list */
    OPTION_SPECS,  /* The same, where a backslash escapes a comma */
    OPTION_NUMBER, /* int64_t, as `param` describes */
    OPTION_SHARE,  /* double: a percentage, stored over 100 */
    OPTION_AXIS,   /* A list for the plan to sweep */
};

struct option_row {
    const char *name;
    enum option_type type;
    unsigned commands;
    size_t offset;
    const char *value; /* Stands for the value in help. */
    const char *help;  /* NULL for one that only gcbench itself uses. */
    struct param param;
    double min_percent, max_percent;
    bool for_host; /* With --target, the board is not told. */
};

/* Up to a row whose name is NULL. */
extern const struct option_row option_list[];

/* Whether commands in `option_set` take the workloads' parameters, and a
 * command of the user's. */
bool options_take_command(unsigned option_set);
bool options_take_params(unsigned option_set);

/* `argv[0]` is skipped. The caller releases `options` even after a failure. */
bool options_parse(struct options *options, const char *command,
                   unsigned option_set, int argc, char **argv,
                   struct error *err);
/* The command that repeats this one; the caller frees it. */
char *options_command_line(const struct options *options);
void options_release(struct options *options);

#endif
