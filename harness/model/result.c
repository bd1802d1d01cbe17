#include "harness/model/result.h"

#include "allocators/catalog.h"
#include "harness/base/text.h"
#include "harness/model/shape_rows.h"

const char *const mode_names[] = {"ss", "avgt", "thrpt", "sample", NULL};
static const char *const stop_reason_names[] = {"precision", "max-time", NULL};

const char *const stage_names[] = {
    "",         "search", "reference", "latency", "confirm",
    "rejected", "steady", "curve",     "trial",   NULL};

static const char *const schedule_names[] = {"", "pairs", "race",
                                             "interleaved-race", NULL};

#define ITEM struct allocator_record
const struct shape allocator_shape = SHAPE(
    "allocator", SCALAR(TEXT, REQUIRED, label, "its name in reports"),
    SCALAR(TEXT, REQUIRED, name, "in the catalog, or a library's file name"),
    SCALAR(TEXT, OPTIONAL, spec, "as given to --alloc"),
    SCALAR(TEXT, ALWAYS, version, "as the library itself reports it"),
    SCALAR(TEXT, ALWAYS, library, "the file that was proved to serve"),
    SCALAR(TEXT, OPTIONAL, digest, "of that file's content"),
    SCALAR(TEXT, OPTIONAL, compiler, "that built the worker"),
    SCALAR(OBJECT, ALWAYS, settings, "the keys of the SPEC, as typed"),
    SCALAR(OBJECT, OPTIONAL, effective, "settings read back from the library"),
    SCALAR(
        OBJECT, OPTIONAL, environment,
        "the variables that give a program this allocator, if variables can"));
#undef ITEM

static const char *const live_course_names[] = {"", "flat", "unsettled",
                                                "growing", NULL};

#define ITEM struct trace_record
static const struct shape trace_shape = SHAPE(
    "trace", SCALAR(INT, REQUIRED, events, "lines that are not blank"),
    SCALAR(INT, REQUIRED, threads, "over the whole trace"),
    SCALAR(INT, REQUIRED, skipped_frees, "of blocks older than the recording"),
    SCALAR(INT, REQUIRED, bytes,
           "that it takes in a worker; deducted from RSS"),
    SCALAR(INT, ALWAYS, read_ns, "to parse it, before any timing"),
    SCALAR(INT, OPTIONAL, left_bytes, "still live at its end"),
    CHOICE(OPTIONAL, live_data, live_course_names,
           "its course from the first event to the last"));
#undef ITEM

#define ITEM struct bench_case
const struct shape case_shape = SHAPE(
    "case",
    SCALAR(TEXT, OPTIONAL, label,
           "of its contender: the allocator, and the command if there are "
           "several"),
    SCALAR(TEXT, REQUIRED, workload, "its name"),
    SCALAR(TEXT, OPTIONAL, command, "of a user's program"),
    SCALAR(INT, REQUIRED, revision, "timings compare only within a revision"),
    SCALAR(OBJECT, ALWAYS, params, "every parameter, in base units"),
    SCALAR(OBJECT, OPTIONAL, chosen,
           "what the command line set; it names the case"),
    SCALAR(OBJECT, OPTIONAL, inputs,
           "digests of what it read: trace, input, program, and each argument "
           "that named a file"),
    SCALAR(INT, REQUIRED, threads, "copies of the workload run at once"),
    SCALAR(INT, OPTIONAL, predicted_live_bytes,
           "the peak, worked out beforehand"),
    SCALAR(INT, OPTIONAL, warmup_ns, "asked of each warm-up iteration"),
    SCALAR(INT, OPTIONAL, iteration_ns, "asked of each measured iteration"),
    SCALAR(INT, OPTIONAL, source, "an index into sources"),
    CHOICE(REQUIRED, status, status_names,
           "of its failed fork; interrupted if none finished"),
    SCALAR(TEXT, OPTIONAL, message, "why it is not ok"),
    SCALAR(TEXT, OPTIONAL, shares,
           "what keeps two copies of its program from running at once"),
    SCALAR(TEXT, OPTIONAL, needs_library,
           "the only malloc that its program can run on, if that is not its "
           "allocator"),
    SCALAR(MAYBE, OPTIONAL, in_use,
           "true if its allocator is the one that its program uses today"),
    CHOICE(OPTIONAL, stage, stage_names,
           "tune, curve and memory: what it was run for"),
    SCALAR(TEXT, OPTIONAL, curve,
           "curve: the label of the collector whose heap was fixed"),
    SCALAR(INT, OPTIONAL, fixed_heap_bytes, "curve: at this size"),
    SCALAR(INT, OPTIONAL, worst_call_ns,
           "sample mode: the longest call that is slow in every fork"),
    CHOICE(OPTIONAL, schedule, schedule_names,
           "if it raced, and whether that race might interleave; or pairs, in "
           "gate and tune"),
    NESTED(POINTER, OPTIONAL, trace, trace_shape, "replay: what was replayed"),
    NESTED(POINTER, OPTIONAL, diagnosis, diagnosis_shape,
           "soak: what it found"),
    NESTED(POINTER, OPTIONAL, memory, breakdown_shape, "memory: where it is"),
    LIST(OPTIONAL, checks, check_count, check_shape,
         "check-malloc: in the order run"),
    NESTED(STRUCT, REQUIRED, allocator, allocator_shape, "what it ran on"),
    LIST(REQUIRED, forks, fork_count, fork_shape, "in round order"),
    LIST(OPTIONAL, interleavings, interleaving_count, interleaving_shape,
         "its runs in turns with another case"));
#undef ITEM

#define ITEM struct warning
static const struct shape warning_shape =
    SHAPE("warning", SCALAR(TEXT, REQUIRED, code, "for scripts"),
          SCALAR(TEXT, REQUIRED, message, "the cause and a remedy"));
#undef ITEM

#define ITEM struct stopping
const struct shape stopping_shape = SHAPE(
    "stopping",
    CHOICE(REQUIRED, reason, stop_reason_names, "what ended the rounds"),
    SCALAR(REAL, ALWAYS, wanted, "--precision, as a share of the score"),
    SCALAR(REAL, ALWAYS, reached, "the largest error, as a share of its score"),
    SCALAR(INT, REQUIRED, rounds, "that were run"));
#undef ITEM

#define ITEM struct sensor_reading
static const struct shape sensor_shape = SHAPE(
    "sensors", SCALAR(INT, REQUIRED, at_ns, "since the run began"),
    SCALAR(INT, ALWAYS, frequency_khz, "of the fastest CPU"),
    SCALAR(INT, ALWAYS, allowed_khz, "the highest that any CPU may run at"),
    SCALAR(INT, ALWAYS, millicelsius, "of the hottest thermal zone"),
    SCALAR(BOOL, ALWAYS, throttled,
           "the kernel or the firmware was slowing a CPU"));
#undef ITEM

#define ITEM struct source
const struct shape source_shape =
    SHAPE("source", SCALAR(TEXT, REQUIRED, file, "as it was named"),
          SCALAR(TEXT, OPTIONAL, command_line, "that made it"),
          SCALAR(OBJECT, ALWAYS, machine, "that it was measured on"),
          SCALAR(OBJECT, ALWAYS, build, "that measured it"));
#undef ITEM

#define ITEM struct result
const struct shape result_shape = SHAPE(
    "result", SCALAR(TEXT, REQUIRED, format, "always gcbench"),
    SCALAR(INT, REQUIRED, version, "of this format"),
    SCALAR(BOOL, REQUIRED, complete, "false if the plan was cut short"),
    SCALAR(
        TEXT, REQUIRED, command,
        "run, compare, gate, tune, curve, soak, exec, memory or check-malloc"),
    CHOICE(REQUIRED, mode, mode_names, "what the score is"),
    SCALAR(REAL, REQUIRED, confidence, "of every interval, between 0 and 1"),
    SCALAR(INT, ALWAYS, seed,
           "of the order of forks and of the workloads' data"),
    SCALAR(TEXT, OPTIONAL, metric,
           "what was judged, if not time or the first score"),
    SCALAR(TEXT, OPTIONAL, command_line, "repeats the run"),
    SCALAR(TEXT, OPTIONAL, work_arguments,
           "its arguments, less allocators, length and outputs"),
    SCALAR(TEXT, OPTIONAL, started_at, "ISO 8601, UTC"),
    SCALAR(INT, OPTIONAL, elapsed_ns, "of the whole run"),
    SCALAR(OBJECT, ALWAYS, machine, "what it ran on"),
    SCALAR(OBJECT, ALWAYS, build, "gcbench's version, compiler and flags"),
    LIST(OPTIONAL, scores, score_count, score_shape,
         "of --score; the first one ranks"),
    LIST(OPTIONAL, sensors, sensor_count, sensor_shape,
         "over the run; at most 256, evenly thinned"),
    NESTED(POINTER, OPTIONAL, stopping, stopping_shape,
           "if --precision or --max-time ended the run"),
    LIST(ALWAYS, warnings, warning_count, warning_shape, "reasons for doubt"),
    LIST(OPTIONAL, sources, source_count, source_shape,
         "the files that a combined result came from"),
    CHOICE(OPTIONAL, verdict, verdict_names,
           "compare and gate: over all comparisons"),
    SCALAR(REAL, OPTIONAL, threshold,
           "compare and gate: the growth allowed, as a share"),
    LIST(OPTIONAL, comparisons, comparison_count, comparison_shape,
         "compare and gate: one for each benchmark and metric"),
    LIST(OPTIONAL, unmatched, unmatched_count, unmatched_shape,
         "compare: cases that could not be compared"),
    SCALAR(INT, OPTIONAL, scheduling_ns,
           "gate: spent updating tests and choosing benchmarks"),
    LIST(OPTIONAL, noise, noise_count, noise_level_shape,
         "gate --calibrate: for each benchmark and metric"),
    LIST(OPTIONAL, estimates, estimate_count, estimate_shape,
         "gate --calibrate: what each threshold would need"),
    NESTED(POINTER, OPTIONAL, tuning, tuning_shape,
           "tune: its limits, and what it learnt on the way"),
    NESTED(POINTER, OPTIONAL, recommendation, recommendation_shape,
           "tune: absent if nothing fits"),
    SCALAR(REAL, OPTIONAL, max_slowdown,
           "memory: what a remedy may cost, as a share"),
    NESTED(POINTER, OPTIONAL, remedy, remedy_shape,
           "memory: the best that needs no change of code; null if none saves "
           "a tenth"),
    NESTED(
        POINTER, OPTIONAL, trimming, remedy_shape,
        "memory: the same for calling malloc_trim, if that saves a tenth more"),
    LIST(REQUIRED, cases, case_count, case_shape, "in plan order"));
#undef ITEM

void result_init(struct result *result, const char *command)
{
    shape_init(&result_shape, result);
    result->format = text_copy("gcbench");
    result->version = RESULT_VERSION;
    result->command = text_copy(command);
}

void result_release(struct result *result)
{
    shape_release(&result_shape, result);
    shape_init(&result_shape, result);
}

bool result_has_warning(const struct result *result, const char *code)
{
    for (size_t i = 0; i < result->warning_count; i++)
        if (text_equal(result->warnings[i].code, code))
            return true;
    return false;
}

void result_warn(struct result *result, const char *code, const char *format,
                 ...)
{
    if (result_has_warning(result, code))
        return;
    va_list args;
    va_start(args, format);
    *APPEND(result->warnings, result->warning_count) =
        (struct warning){text_copy(code), text_vformat(format, args)};
    va_end(args);
}

void result_warn_once(struct result *result, const char *code,
                      const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *message = text_vformat(format, args);
    va_end(args);
    for (size_t i = 0; i < result->warning_count; i++) {
        if (text_equal(result->warnings[i].message, message)) {
            free(message);
            return;
        }
    }
    *APPEND(result->warnings, result->warning_count) =
        (struct warning){text_copy(code), message};
}

void result_warn_of(struct result *result, const char *code,
                    const char *subject, const char *format, ...)
{
    enum { MOST_NAMED = 12 };
    for (size_t i = 0; i < result->warning_count; i++) {
        struct warning *warning = &result->warnings[i];
        if (!text_equal(warning->code, code))
            continue;
        if (++warning->others <= MOST_NAMED)
            text_append(&warning->message,
                        warning->others == 1 ? ". Likewise for " : "; ", "%s",
                        subject);
        else if (warning->others == MOST_NAMED + 1)
            text_append(&warning->message, "; ", "and more");
        return;
    }
    va_list args;
    va_start(args, format);
    *APPEND(result->warnings, result->warning_count) =
        (struct warning){text_copy(code), text_vformat(format, args)};
    va_end(args);
}

const struct metric *result_next_metric(const struct result *result,
                                        const struct metric *metric)
{
    if (!metric)
        return metric_list;
    if (metric->topic != TOPIC_OWN && metric[1].name)
        return metric + 1;
    size_t next = 0;
    while (metric->topic == TOPIC_OWN &&
           metric != &result->scores[next++].value)
        continue;
    return next < result->score_count ? &result->scores[next].value : NULL;
}

bool result_has_status(const struct result *result, enum status status)
{
    for (size_t i = 0; i < result->case_count; i++)
        if (result->cases[i].status == status)
            return true;
    return false;
}

bool case_is_fault(const struct bench_case *bench)
{
    if (bench->status == STATUS_UNSUPPORTED)
        return false;
    if (bench->stage == STAGE_TRIAL)
        return false;
    if (bench->stage != STAGE_NONE &&
        (case_ran_out(bench) || case_wants_room(bench)))
        return false;
    return case_failed(bench) && !bench->diagnosis;
}

bool allocator_is_reference(const struct allocator_record *allocator)
{
    return catalog_backend_of(allocator->name)->is_reference;
}

const struct fork *case_first_fork(const struct bench_case *bench)
{
    for (size_t i = 0; i < bench->fork_count; i++)
        if (bench->forks[i].status == STATUS_OK)
            return &bench->forks[i];
    return NULL;
}
