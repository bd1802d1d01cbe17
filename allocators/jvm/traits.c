/* How the Java worker is started on HotSpot, and the keys of its SPEC. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "allocators/jvm/log.h"
#include "allocators/traits.h"

enum collector { SERIAL, PARALLEL, G1, Z, SHENANDOAH, EPSILON };

static const char *const collector_names[] = {
    "serial", "parallel", "g1", "z", "shenandoah", "epsilon", NULL};
static const char *const flag_names[] = {"Serial", "Parallel",   "G1",
                                         "Z",      "Shenandoah", "Epsilon"};

static const struct param settings[] = {
    {.name = "gc",
     .type = PARAM_CHOICE,
     .choices = collector_names,
     .help = "the collector; default: g1"},
    HEAP_SETTING,
    {.name = "java",
     .type = PARAM_TEXT,
     .help = "another JDK's folder, or its java"},
    {.name = "option",
     .type = PARAM_TEXT,
     .repeats = true,
     .help = "one more flag for the JVM; repeatable"},
    {0},
};

/* Left to itself, the JVM would choose by the number of CPUs. */
static enum collector collector_of(const struct words *given)
{
    for (enum collector i = SERIAL; i <= EPSILON; i++)
        if (text_equal(words_value(given, "gc"), collector_names[i]))
            return i;
    return G1;
}

static bool check_settings(const struct words *given, bool has_fixed_heap,
                           struct error *err)
{
    (void)has_fixed_heap;
    return runtime_check_options(given, err);
}

static char *program(const struct words *given)
{
    const char *java = words_value(given, "java");
    struct stat file;
    if (java && stat(java, &file) == 0 && S_ISDIR(file.st_mode))
        return text_format("%s/bin/java", java);
    return text_copy(java ? java : "java");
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
    uint64_t bytes =
        asked ? strtoull(asked, NULL, 10) : runtime_default_heap_bytes(request);
    /* The JVM would round it up, and so have more than it is said to. */
    uint64_t mib = GREATER(bytes / (2 * MIB) * 2, 1);
    words_add(flags, "-Xms%" PRIu64 "m", mib);
    words_add(flags, "-Xmx%" PRIu64 "m", mib);
}

static void add_flags(struct words *flags,
                      const struct runtime_request *request)
{
    enum collector collector = collector_of(request->settings);
    if (collector == EPSILON || collector == Z) /* As ZGC is before JDK 15. */
        words_add(flags, "-XX:+UnlockExperimentalVMOptions");
    words_add(flags, "-XX:+Use%sGC", flag_names[collector]);
    add_heap(flags, request);
    runtime_add_options(flags, request->settings);
}

static void add_own_flags(struct words *flags,
                          const struct runtime_request *request)
{
    enum collector collector = collector_of(request->settings);
    words_add(flags, "-Dgcbench.collector=%s", collector_names[collector]);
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

static bool logs_stalls(const struct words *given)
{
    return collector_of(given) == Z;
}

static const struct runtime_support runtime = {
    .code_file = "worker.jar",
    .if_absent = "install default-jdk-headless, or name a JDK with java=",
    .inherited = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"},
    .program = program,
    .add_flags = add_flags,
    .add_own_flags = add_own_flags,
    .read_log = jvm_read_log,
    .logs_stalls = logs_stalls,
};

static const struct heap_tuning tuning = {
    .alternatives = {":gc=serial", ":gc=parallel", ":gc=z", ":gc=shenandoah"},
};

static const struct backend backend = {
    .name = "jvm",
    .says = "jvm",
    .collects = true,
    .moves = true,
    .only_by_name = true,
    .remark = RUNTIME_REMARK,
    .tuning = &tuning,
    .runtime = &runtime,
};

const struct known_allocator allocator_jvm = {
    .name = "jvm",
    .summary = "the collectors of HotSpot, on the Java worker",
    .backend = &backend,
    .remedy = "install default-jdk-headless, then run make",
    .settings = {SETTINGS_CALLS, .params = settings, .check = check_settings},
};
