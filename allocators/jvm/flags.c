#include "allocators/jvm/flags.h"

#include <inttypes.h>
#include <stdlib.h>

#include "allocators/jvm/log.h"

#define UNLOCK "-XX:+UnlockExperimentalVMOptions"

enum collector { SERIAL, PARALLEL, G1, Z, SHENANDOAH, EPSILON };

const char *const jvm_collector_names[] = {"serial",     "parallel", "g1", "z",
                                           "shenandoah", "epsilon",  NULL};
static const char *const flag_names[] = {"Serial", "Parallel",   "G1",
                                         "Z",      "Shenandoah", "Epsilon"};

/* Left to itself, the JVM would choose by the number of CPUs. */
static enum collector collector_of(const struct words *given)
{
    for (enum collector i = SERIAL; i <= EPSILON; i++)
        if (text_equal(words_value(given, "gc"), jvm_collector_names[i]))
            return i;
    return G1;
}

/* The JVM would round it up, and so have more than it is said to. */
static void add_fixed_heap(struct words *flags, uint64_t bytes)
{
    uint64_t mib = GREATER(bytes / (2 * MIB) * 2, 1);
    words_add(flags, "-Xms%" PRIu64 "m", mib);
    words_add(flags, "-Xmx%" PRIu64 "m", mib);
}

static void add_collector(struct words *flags, enum collector collector)
{
    if (collector == EPSILON || collector == Z) /* As ZGC is before JDK 15. */
        words_add(flags, UNLOCK);
    words_add(flags, "-XX:+Use%sGC", flag_names[collector]);
}

static void add_heap(struct words *flags, const struct runtime_request *request)
{
    const char *asked = words_value(request->settings, HEAP_KEY);
    /* Epsilon frees nothing, so its heap must hold all that a fork allocates.
     */
    if (!asked && collector_of(request->settings) == EPSILON &&
        request->live_bytes > 0) {
        words_add(flags, "-Xmx%" PRId64 "m",
                  request->available_bytes / 2 / (int64_t)MIB);
        return;
    }
    add_fixed_heap(flags, asked ? strtoull(asked, NULL, 10)
                                : runtime_default_heap_bytes(request));
}

void jvm_add_flags(struct words *flags, const struct runtime_request *request)
{
    add_collector(flags, collector_of(request->settings));
    add_heap(flags, request);
    runtime_add_options(flags, request->settings);
}

void jvm_add_own_flags(struct words *flags,
                       const struct runtime_request *request)
{
    enum collector collector = collector_of(request->settings);
    words_add(flags, "-Dgcbench.collector=%s", jvm_collector_names[collector]);
    /* ZGC's pauses are among its phases. */
    words_add(flags, "-Xlog:gc%s:stdout:timenanos",
              collector == Z ? ",gc+phases" : "");
    words_add(flags, "-XX:+ExitOnOutOfMemoryError");
    words_add(
        flags,
        "-XX:-UsePerfData"); /* A killed JVM would leave its file behind. */
    /* Filling a fixed heap for the first time would look like growth. */
    if (request->soaks && collector != EPSILON)
        words_add(flags, "-XX:+AlwaysPreTouch");
}

bool jvm_logs_stalls(const struct words *given)
{
    return collector_of(given) == Z;
}

/* A second collector is an error, so the program's own choice is turned off. */
static void add_overriding_flags(struct words *flags, const struct words *given)
{
    if (words_value(given, "gc")) {
        words_add(flags, UNLOCK);
        for (enum collector i = SERIAL; i <= EPSILON; i++)
            words_add(flags, "-XX:%cUse%sGC",
                      i == collector_of(given) ? '+' : '-', flag_names[i]);
    }
    if (words_value(given, HEAP_KEY))
        add_fixed_heap(flags, strtoull(words_value(given, HEAP_KEY), NULL, 10));
    runtime_add_options(flags, given);
}

/* The JVM reads this variable last, so it wins over the command line. */
static void add_variables(struct words *variables, const struct words *given)
{
    struct words flags = {0};
    add_overriding_flags(&flags, given);
    char *line = runtime_join_flags(&flags);
    if (line)
        words_add(variables, "_JAVA_OPTIONS=%s", line);
    free(line);
    words_free(&flags);
}

static void advise(struct advice *advice, const struct words *given)
{
    add_variables(&advice->variables, given);
    if (words_value(given, "gc"))
        add_collector(&advice->flags, collector_of(given));
    if (words_value(given, HEAP_KEY))
        add_fixed_heap(&advice->flags,
                       strtoull(words_value(given, HEAP_KEY), NULL, 10));
    runtime_add_options(&advice->flags, given);
    if (words_value(given, "java"))
        words_add(&advice->cautions, "java: start the program with %s.",
                  words_value(given, "java"));
}

const struct program_support jvm_program_support = {
    .library = "a JVM",
    .usual_keys = ":gc=serial,parallel,g1",
    .add_variables = add_variables,
    .advise = advise};

void jvm_add_log_flags(struct words *flags, const struct words *given,
                       const char *log_path, bool ends_at_exhaustion)
{
    /* ZGC's pauses are among its phases, and the program may choose it. */
    bool may_be_z = !words_value(given, "gc") || collector_of(given) == Z;
    words_add(flags, "-Xlog:gc,gc+init%s:file=%s:timenanos,pid:filecount=0",
              may_be_z ? ",gc+phases" : "", log_path);
    if (collector_of(given) == EPSILON) /* It would print advice. */
        words_add(flags, "-Xlog:gc+init=off");
    if (words_value(given, HEAP_KEY)) /* It would warn of a larger -Xmn. */
        words_add(flags, "-Xlog:gc+ergo=off");
    words_add(flags, "-XX:+DisplayVMOutputToStderr");
    words_add(flags, "-XX:OnOutOfMemoryError=echo " JVM_EXHAUSTION " >>%s",
              log_path);
    if (ends_at_exhaustion)
        words_add(flags, "-XX:+ExitOnOutOfMemoryError");
}
