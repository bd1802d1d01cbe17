/* How the Java worker is started on Android's runtime, and the keys of its
 * SPEC. */
#include <inttypes.h>
#include <stdlib.h>

#include "allocators/art/log.h"
#include "allocators/traits.h"

static const struct param settings[] = {
    HEAP_SETTING,
    {.name = "option",
     .type = PARAM_TEXT,
     .repeats = true,
     .help = "one more flag for dalvikvm; repeatable"},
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
    (void)given;
    return text_copy("dalvikvm");
}

static void add_flags(struct words *flags,
                      const struct runtime_request *request)
{
    const char *asked = words_value(request->settings, HEAP_KEY);
    uint64_t bytes =
        asked ? strtoull(asked, NULL, 10) : runtime_default_heap_bytes(request);
    uint64_t kib = GREATER(bytes / KIB, 1);
    words_add(flags, "-Xms%" PRIu64 "k", kib);
    words_add(flags, "-Xmx%" PRIu64 "k", kib);
    /* After each collection ART aims at its live data plus this, up to -Xmx.
     * The default is a few megabytes, whatever -Xms was. */
    words_add(flags, "-XX:HeapMinFree=%" PRIu64 "k", kib);
    words_add(flags, "-XX:HeapMaxFree=%" PRIu64 "k", kib);
    runtime_add_options(flags, request->settings);
}

/* Otherwise it logs only slow collections, and only to logcat. */
static void add_own_flags(struct words *flags,
                          const struct runtime_request *request)
{
    (void)request;
    words_add(flags, "-XX:LongPauseLogThreshold=0");
    words_add(flags, "-XX:LongGCLogThreshold=0");
    words_add(flags, "-Xuse-stderr-logger");
}

static bool logs_stalls(const struct words *given)
{
    (void)given;
    return true;
}

static const struct runtime_support runtime = {
    .code_file = "worker.dex",
    .if_absent = "it runs only on Android, as with --target=adb",
    .inherited = {"ANDROID_LOG_TAGS"},
    .program = program,
    .add_flags = add_flags,
    .add_own_flags = add_own_flags,
    .read_log = art_read_log,
    .logs_stalls = logs_stalls,
};

static const struct heap_tuning tuning = {0};

static const struct backend backend = {
    .name = "art",
    .says = "art",
    .collects = true,
    .moves = true,
    .only_by_name = true,
    .remark = "ART cannot prove that its compiler removed no "
              "allocation. Its heap size leaves out as much again, which "
              "concurrent copying reserves to copy into, so compare it "
              "with other collectors by peak RSS. " RUNTIME_REMARK,
    .tuning = &tuning,
    .runtime = &runtime,
};

const struct known_allocator allocator_art = {
    .name = "art",
    .summary = "Android's runtime, on the Java worker",
    .backend = &backend,
    .remedy =
        "install default-jdk-headless, run make bundle, and use --target=adb",
    .settings = {SETTINGS_CALLS, .params = settings, .check = check_settings},
};
