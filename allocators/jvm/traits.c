/* What the driver knows of HotSpot, and the keys of its SPEC. */
#include <sys/stat.h>

#include "allocators/jvm/flags.h"
#include "allocators/jvm/log.h"

static const struct param settings[] = {
    {.name = "gc",
     .type = PARAM_CHOICE,
     .choices = jvm_collector_names,
     .help = "the collector; default: g1, or a program's own"},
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

static const struct runtime_support runtime = {
    .code_file = "worker.jar",
    .if_absent = "install default-jdk-headless, or name a JDK with java=",
    .inherited = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"},
    .program = program,
    .add_flags = jvm_add_flags,
    .add_own_flags = jvm_add_own_flags,
    .read_log = jvm_read_log,
    .logs_stalls = jvm_logs_stalls,
    .flags_variable = "_JAVA_OPTIONS",
    .home_variable = "JAVA_HOME",
    .quiet_helper = "quiet-jvm.so",
    .add_log_flags = jvm_add_log_flags,
};

static const struct heap_tuning tuning = {
    .alternatives = {":gc=serial", ":gc=parallel", ":gc=z", ":gc=shenandoah",
                     ":gc=g1"},
};

static const struct backend backend = {
    .name = "jvm",
    .says = "jvm",
    .collects = true,
    .moves = true,
    .only_by_name = true,
    .serves_programs = true,
    .program = &jvm_program_support,
    .remark = RUNTIME_REMARK,
    .tuning = &tuning,
    .runtime = &runtime,
};

const struct known_allocator allocator_jvm = {
    .name = "jvm",
    .summary =
        "the collectors of HotSpot, on the Java worker or your own program",
    .backend = &backend,
    .remedy = "install default-jdk-headless, then run make",
    .settings = {SETTINGS_CALLS, .params = settings, .check = check_settings},
};
