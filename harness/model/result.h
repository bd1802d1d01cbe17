/* Everything that a command found. Members are named as in the result file,
 * and result.c says what each means. Summaries are not stored: they are
 * derived from the forks whenever they are needed. */
#ifndef GCBENCH_MODEL_RESULT_H
#define GCBENCH_MODEL_RESULT_H

#include "harness/model/checks.h"
#include "harness/model/findings.h"
#include "harness/model/fork.h"
#include "harness/model/interleaving.h"
#include "harness/model/score.h"
#include "harness/workload/workload.h"

#define RESULT_VERSION 1

/* What a case of a user's program has in place of a workload's name. */
#define PROGRAM_WORKLOAD_NAME "exec"

/* The parameter that makes such a program a server. */
#define SERVER_LOAD_KEY "load"

/* The warning of a run that --max-time left without an answer. */
#define OUT_OF_TIME_CODE "out-of-time"

/* The warning of a program on which no malloc can do much. */
#define FEW_ALLOCATIONS_CODE "few-allocations"

/* The warning of a program that runs on a runtime, whose heap is its own. */
#define RUNTIME_CODE "runtime"

/* How the message of a case starts if its program undid a setting. */
#define OVERRIDDEN_SETTING "the program overrides a setting"

enum mode { MODE_SS, MODE_AVGT, MODE_THRPT, MODE_SAMPLE };
extern const char *const mode_names[];

struct allocator_record {
    char *label, *name, *spec, *version, *library, *digest, *compiler;
    json_t *settings, *effective, *environment;
};

enum live_course { LIVE_UNKNOWN, LIVE_FLAT, LIVE_UNSETTLED, LIVE_GROWING };

struct trace_record {
    int64_t events, threads, skipped_frees, bytes, read_ns, left_bytes;
    enum live_course live_data;
};

enum stage {
    STAGE_NONE,
    STAGE_SEARCH,
    STAGE_REFERENCE,
    STAGE_LATENCY,
    STAGE_CONFIRM,
    STAGE_REJECTED,
    STAGE_STEADY,
    STAGE_CURVE,
    STAGE_TRIAL
};

extern const char *const stage_names[];

enum schedule_kind {
    SCHEDULE_FIXED,
    SCHEDULE_PAIRS,
    SCHEDULE_RACE,
    SCHEDULE_INTERLEAVED_RACE
};

struct bench_case {
    char *label, *workload, *command;
    int64_t revision;
    json_t *params, *chosen, *inputs;
    int64_t threads, predicted_live_bytes, warmup_ns, iteration_ns, source;
    enum status status;
    char *message, *shares, *needs_library;
    enum maybe in_use;
    enum stage stage;
    char *curve;
    int64_t fixed_heap_bytes, worst_call_ns;
    enum schedule_kind schedule;
    struct trace_record *trace;
    struct diagnosis *diagnosis;
    struct breakdown *memory;
    struct check_outcome *checks;
    size_t check_count;
    struct allocator_record allocator;
    struct fork *forks;
    size_t fork_count;
    struct interleaving *interleavings;
    size_t interleaving_count;
};

struct warning {
    char *code, *message;
    size_t others; /* Cases that were added to the message; not saved. */
};

enum stop_reason { STOP_PRECISION, STOP_MAX_TIME };

struct stopping {
    enum stop_reason reason;
    double wanted, reached;
    int64_t rounds;
};

struct sensor_reading {
    int64_t at_ns, frequency_khz, allowed_khz, millicelsius;
    bool throttled;
};

struct source {
    char *file, *command_line;
    json_t *machine, *build;
};

struct result {
    char *format;
    int64_t version;
    bool complete;
    char *command;
    enum mode mode;
    double confidence;
    int64_t seed;
    char *metric, *command_line, *work_arguments, *started_at;
    int64_t elapsed_ns;
    json_t *machine, *build;
    struct score *scores;
    size_t score_count;
    struct sensor_reading *sensors;
    size_t sensor_count;
    struct stopping *stopping;
    struct warning *warnings;
    size_t warning_count;
    struct source *sources;
    size_t source_count;
    enum verdict verdict;
    double threshold;
    struct comparison *comparisons;
    size_t comparison_count;
    struct unmatched *unmatched;
    size_t unmatched_count;
    int64_t scheduling_ns;
    struct noise_level *noise;
    size_t noise_count;
    struct estimate *estimates;
    size_t estimate_count;
    struct tuning *tuning;
    struct recommendation *recommendation;
    double max_slowdown;
    struct remedy *remedy, *trimming;
    struct bench_case *cases;
    size_t case_count;
};

extern const struct shape allocator_shape, case_shape, stopping_shape,
    source_shape, result_shape;

void result_init(struct result *result, const char *command);
void result_release(struct result *result);

/* Adds a warning, unless one with this code is there already. */
PRINTF_LIKE(3)
void result_warn(struct result *result, const char *code, const char *format,
                 ...);

/* Adds a warning, unless one with these words is there already. */
PRINTF_LIKE(3)
void result_warn_once(struct result *result, const char *code,
                      const char *format, ...);

/* For a warning about `subject`. A later subject with the same code is
 * named at the end of the first one's message. */
PRINTF_LIKE(4)
void result_warn_of(struct result *result, const char *code,
                    const char *subject, const char *format, ...);

bool result_has_warning(const struct result *result, const char *code);

/* The metric after `metric`, or the first for NULL: those of the table, and
 * then the scores. NULL after the last. */
const struct metric *result_next_metric(const struct result *result,
                                        const struct metric *metric);

/* Whether any case ended so. */
bool result_has_status(const struct result *result, enum status status);

/* Crashed, out of memory and so on; not merely unmeasured. */
static inline bool case_failed(const struct bench_case *bench)
{
    return bench->status != STATUS_OK && bench->status != STATUS_INTERRUPTED;
}

static inline bool case_ran_out(const struct bench_case *bench)
{
    return bench->status == STATUS_OOM || bench->status == STATUS_OVER_LIMIT;
}

/* It failed in a way that a larger heap may cure. */
static inline bool case_wants_room(const struct bench_case *bench)
{
    return bench->status == STATUS_OOM || bench->status == STATUS_TIMEOUT ||
           bench->status == STATUS_OVERLOADED;
}

/* Requests a second, for each thread; 0 unless its workload has a pace. */
static inline int64_t case_rate(const struct bench_case *bench)
{
    return json_integer_value(json_object_get(bench->params, WORKLOAD_RATE));
}

/* Failed, other than by declining, or in the way that its command looked for.
 */
bool case_is_fault(const struct bench_case *bench);

/* A reference is shown apart, and never ranked or recommended. */
bool allocator_is_reference(const struct allocator_record *allocator);

static inline bool case_is_reference(const struct bench_case *bench)
{
    return allocator_is_reference(&bench->allocator);
}

/* Its malloc is what its work gets without gcbench. */
static inline bool case_is_usual(const struct bench_case *bench)
{
    return bench->in_use == MAYBE_YES ||
           (!bench->command && bench->allocator.environment &&
            json_object_size(bench->allocator.environment) == 0);
}

static inline bool case_raced(const struct bench_case *bench)
{
    return bench->schedule >= SCHEDULE_RACE;
}

static inline bool case_is_server(const struct bench_case *bench)
{
    return json_object_get(bench->params, SERVER_LOAD_KEY) != NULL;
}

/* -1 if it has no fork. */
static inline int64_t case_last_round(const struct bench_case *bench)
{
    return bench->fork_count > 0 ? bench->forks[bench->fork_count - 1].round
                                 : -1;
}

/* The first fork that succeeded, or NULL. */
const struct fork *case_first_fork(const struct bench_case *bench);

#endif
