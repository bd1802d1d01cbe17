#include "harness/cli/option_list.h"

#include "harness/report/report.h"

#define MAX_TIME_NS (UINT64_C(30) * 24 * 60 * MINUTE_NS)
#define AT(member) offsetof(struct options, member)
#define COUNT(least, most) .param = {.min = (least), .max = (most)}
#define TIME(least)                                                            \
    .param = {.type = PARAM_TIME, .min = (least), .max = MAX_TIME_NS}
#define CHOICE(names) .param = {.type = PARAM_CHOICE, .choices = (names)}

const struct option_row option_list[] = {
    {"alloc", OPTION_SPECS, TAKES_ALLOC | TAKES_COMMANDS, AT(specs), "SPEC,...",
     .help = "allocators, each NAME[:KEY=VALUE]... or the path of a .so; "
             "KEY=A,B sweeps a key; default: all that are installed or, for "
             "memory and --command, the program's own"},
    {"baseline", OPTION_TEXT, FOR_GATE, AT(baseline), "SPEC",
     .help = "the allocator in use today"},
    {"candidate", OPTION_TEXT, FOR_GATE, AT(candidate), "SPEC",
     .help = "the one that would replace it"},
    {"workload", OPTION_NAMES, TAKES_WORKLOADS, AT(plan.workloads), "NAME,...",
     .help =
         "workloads, or all; default: classic or, for gate, all at --live=2M"},
    {"preset", OPTION_AXIS, TAKES_WORKLOADS, 0, "NAME,...",
     .help = "constants of classic: modern (default), boehm or 0xbench"},
    {"live", OPTION_AXIS, TAKES_WORKLOADS, 0, "SIZE,...",
     .help = "scale the workload to about this much live data a thread; auto "
             "fits the machine"},
    {"trace", OPTION_FILE, TAKES_WORKLOADS, AT(plan.trace_name), "FILE",
     .help = "for replay: what Android's record_allocs wrote"},
    {"command", OPTION_FILES, TAKES_COMMANDS, AT(command_lines), "WORDS",
     .help = "a program to compare, split as a shell would; repeatable. With "
             "no --alloc each runs on its own malloc. For gate, the first is "
             "the baseline"},
    {"command-name", OPTION_FILES, TAKES_COMMANDS, AT(command_names), "LABEL",
     .help = "their labels, in order; repeatable"},
    {"suite", OPTION_FILE, TAKES_COMMANDS, AT(suite), "standard|FILE",
     .help = "several programs, each a benchmark. A line of FILE is NAME "
             "[OPTION...] -- COMMAND [ARG...]"},
    {"package", OPTION_TEXT, FOR_SUITE_LINE, AT(package), "NAME"},
    {"input", OPTION_FILE, TAKES_PROGRAM | FOR_SUITE_LINE, AT(input), "FILE",
     .help = "the command's standard input; default: the file on gcbench's "
             "own, if any"},
    {"prepare", OPTION_TEXT, TAKES_PROGRAM | FOR_SUITE_LINE, AT(steps.prepare),
     "COMMAND", .help = "run this before each run of the program, untimed"},
    {"conclude", OPTION_TEXT, TAKES_PROGRAM | FOR_SUITE_LINE,
     AT(steps.conclude), "COMMAND", .help = "and this after each"},
    {"load", OPTION_TEXT, TAKES_PROGRAM | FOR_SUITE_LINE, AT(steps.load),
     "COMMAND",
     .help = "the program is a server, and this gives it work, on the system's "
             "malloc"},
    {"ready", OPTION_TEXT, TAKES_PROGRAM | FOR_SUITE_LINE, AT(steps.ready),
     "COMMAND",
     .help = "repeat this until it exits 0, before the load; default: wait "
             "until the server is idle"},
    {"score", OPTION_FILES, TAKES_RUNS | FOR_SUITE_LINE, AT(scores),
     "NAME:higher|lower:REGEX",
     .help = "read a figure from the output of the program or its load: the "
             "first group of the last match. Repeatable; the first one ranks"},
    {"show-output", OPTION_FLAG, TAKES_PROGRAM, AT(show_output),
     .help = "show the command's output, on standard error"},
    {"ignore-failure", OPTION_FLAG, TAKES_PROGRAM | FOR_SUITE_LINE,
     AT(ignore_failure),
     .help =
         "accept the program's exit status, if it is the same in every fork"},
    {"check-output", OPTION_FLAG, TAKES_RUNS | FOR_SUITE_LINE, AT(check_output),
     .help = "a fork is invalid unless the program, or its load, prints what "
             "it does on the system's malloc"},
    {"threads", OPTION_AXIS, TAKES_WORKLOADS, 0, "N,...",
     .help = "threads that each do the full work; default: 1"},

    {"forks", OPTION_NUMBER, TAKES_ROUNDS | FOR_CURVE, AT(forks), "N",
     "fresh processes for each case, instead of a race; default for one "
     "allocator, and for curve: 10",
     COUNT(1, 1000000)},
    {"interleave", OPTION_TEXT, TAKES_ROUNDS | FOR_GATE | FOR_TUNE | FOR_MEMORY,
     AT(interleave), "WHEN", .alone = "auto",
     .help = "let a close pair take turns: auto, off, or the length of a turn. "
             "By default a program does so only if a watched run shows that it "
             "shares nothing"},
    {"warmup", OPTION_NUMBER, TAKES_ITERATIONS | TAKES_RUNS | FOR_SUITE_LINE,
     AT(plan.warmup), "N", "iterations of each fork that are not counted",
     COUNT(0, 100000)},
    {"iterations", OPTION_NUMBER,
     TAKES_ITERATIONS | TAKES_RUNS | FOR_SUITE_LINE, AT(plan.iterations), "N",
     "measured iterations of each fork", COUNT(1, 100000)},
    {"iteration-time", OPTION_NUMBER, TAKES_ITERATIONS, AT(plan.iteration_ns),
     "TIME", "repeat the workload for this long in each iteration", TIME(1)},
    {"warmup-time", OPTION_NUMBER, TAKES_ITERATIONS, AT(plan.warmup_ns), "TIME",
     "the same for warm-up; default: --iteration-time", TIME(1)},
    {"precision", OPTION_SHARE, TAKES_ROUNDS, AT(precision), "PERCENT",
     "add rounds until every error is within this part of its score",
     .min_percent = 0.0001, .max_percent = 100},
    {"max-time", OPTION_NUMBER, TAKES_ITERATIONS | TAKES_RUNS | FOR_MEMORY,
     AT(max_time_ns), "TIME",
     "for the whole run; default: 90s for a race (230s for a suite, and more "
     "if rounds are long), 90s for tune (4min with a runtime), 75s a collector "
     "for curve, 10min for gate, 75s for memory, 5min with --precision",
     TIME(1)},
    {"max-pause", OPTION_NUMBER, FOR_TUNE, AT(max_pause_ns), "TIME",
     "the longest collector pause allowed", TIME(1)},
    {"duration", OPTION_NUMBER, FOR_SOAK | FOR_MEMORY, AT(duration_ns), "TIME",
     "of each case, unless the program ends sooner; default: 1min",
     TIME(MS_NS)},
    {"max-slowdown", OPTION_SHARE, FOR_MEMORY, AT(max_slowdown), "PERCENT",
     "what a remedy may cost in time; 0 asks for the breakdown alone; default: "
     "5",
     .max_percent = 10000},
    {"mode", OPTION_NUMBER, FOR_RUN, AT(mode), "MODE",
     "the score: ss (one cold pass), avgt (time per allocation), "
     "thrpt (allocations per time) or sample (latency of each); default: the "
     "time of a pass, after the workload's own warm-up",
     CHOICE(mode_names)},
    {"confidence", OPTION_SHARE, TAKES_OUTPUTS, AT(confidence), "PERCENT",
     "of intervals; default: 95 for a race or a verdict, and otherwise 99.9",
     .min_percent = 50, .max_percent = 99.9999},

    {"metric", OPTION_NAMES,
     TAKES_JUDGING | TAKES_ROUNDS | FOR_TUNE | FOR_CURVE, AT(metrics),
     "NAME,...",
     .help =
         "what to judge: time, cpu, rss, kept-rss, pause, collections, "
         "latency, the "
         "name of a --score, or a key of summary in the JSON; default: time or "
         "the first score, with rss for gate, and rss,collections for compare"},
    {"min-rounds", OPTION_NUMBER, FOR_GATE, AT(min_rounds), "N",
     "pairs before a benchmark may be decided", COUNT(1, 1000000)},
    {"max-rounds", OPTION_NUMBER, FOR_GATE, AT(max_rounds), "N",
     "pairs after which it is inconclusive; by default only --max-time ends it",
     COUNT(1, 1000000)},
    {"history", OPTION_FILE, FOR_GATE, AT(history), "FILE",
     .help = "start with what looked worst in this earlier result"},
    {"calibrate", OPTION_FLAG, FOR_GATE, AT(calibrate),
     .help = "run the baseline against itself, and say what each threshold "
             "would cost"},
    {"report-only", OPTION_FLAG, TAKES_JUDGING, AT(report_only),
     .help = "exit 0 on a regression or an inconclusive verdict"},
    {"threshold", OPTION_SHARE, TAKES_JUDGING, AT(threshold), "PERCENT",
     "growth beyond this is a regression; default: 5", .max_percent = 10000},

    {"timeout", OPTION_NUMBER, TAKES_FORKS | FOR_RECORD | FOR_CHECK_WORKER,
     AT(timeout_ns), "TIME",
     "for each fork; default: 10min beyond any time asked for", TIME(MS_NS)},
    {"memory-limit", OPTION_NUMBER, TAKES_FORKS, AT(memory_limit_bytes), "SIZE",
     "resident memory for each fork; default: what is available or, as tune's "
     "budget, twice the default collector's peak",
     .param = {.type = PARAM_BYTES, .min = 1, .max = MAX_EXACT_INTEGER}},
    {"cpus", OPTION_TEXT, TAKES_FORKS, AT(cpus), "LIST",
     .help = "run workers on these CPUs, such as 0,2-3"},
    {"seed", OPTION_NUMBER, TAKES_FORKS, AT(seed), "N",
     "for the order of forks and the workloads' data; default: 1",
     COUNT(0, MAX_EXACT_INTEGER)},
    {"no-jitter", OPTION_FLAG, TAKES_WORKLOADS, AT(no_jitter),
     .help = "do not start later rounds with a small seeded allocation"},
    {"wrapper", OPTION_TEXT, TAKES_FORKS, AT(wrapper), "COMMAND",
     .help = "run each worker under this, such as 'perf record'"},
    {"counters", OPTION_FLAG, FOR_RUN, AT(counters),
     .help = "read hardware counters, where the kernel allows"},
    {"gc-log", OPTION_FLAG, TAKES_WORKLOADS | TAKES_RUNS | FOR_MEMORY,
     AT(gc_log), .help = "print a line for each collection, on standard error"},
    {"fail-fast", OPTION_FLAG, TAKES_ROUNDS | FOR_GATE, AT(fail_fast),
     .help = "stop at the first failure or finding"},
    {"dry-run", OPTION_FLAG, TAKES_ROUNDS, AT(dry_run),
     .help = "print the plan and measure nothing"},

    {"target", OPTION_TEXT, TAKES_BOARD, AT(target), "BOARD",
     "run on ssh:DESTINATION or adb[:SERIAL], and report here",
     .for_host = true},
    {"bundle", OPTION_TEXT, TAKES_BOARD, AT(bundle), "FILE",
     "what to copy to the board; default: the one from make bundle",
     .for_host = true},
    {"target-dir", OPTION_TEXT, TAKES_BOARD, AT(target_dir), "FOLDER",
     "where to put it; default: ~/.cache/gcbench, or /data/local/tmp/gcbench",
     .for_host = true},
    {"board-link", OPTION_FLAG, TAKES_BOARD, AT(board_link)},
    {"board-file", OPTION_FILES, TAKES_FORKS | FOR_RECORD, AT(board_files),
     "FILE"},

    {"format", OPTION_TEXT, TAKES_OUTPUTS, AT(format), "NAME", .for_host = true,
     .help = "of standard output"},
    {"output", OPTION_FILES, TAKES_OUTPUTS | FOR_RECORD, AT(outputs), "FILE",
     .for_host = true,
     .help = "also write this file, in the format of its extension; "
             "repeatable. For record, the trace"},
    {"time-unit", OPTION_NUMBER, TAKES_OUTPUTS, AT(time_unit), "UNIT",
     "of scores: ns, us, ms or s", CHOICE(time_unit_names)},
    {"details", OPTION_FLAG, TAKES_OUTPUTS, AT(details),
     .help = "show every table and every warning"},
    {"quiet", OPTION_FLAG, TAKES_BASICS, AT(quiet), .help = "show no progress"},
    {"help", OPTION_FLAG, TAKES_BASICS, AT(help), .help = "show this help"},
    {"version", OPTION_FLAG, TAKES_BASICS, AT(version),
     .help = "show the version"},
    {0},
};
