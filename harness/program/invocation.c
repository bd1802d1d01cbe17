#include "harness/program/invocation.h"

#include <inttypes.h>
#include <unistd.h>

#include "allocators/catalog.h"
#include "harness/base/ring.h"
#include "harness/program/input.h"
#include "harness/program/load_tools.h"
#include "harness/resolve/environment.h"
#include "harness/resolve/install.h"

/* A gcbench that is itself built for musl has only the one set. */
static void append_helper(char **preloads, const char *name,
                          const struct program *program)
{
    int stem_length = (int)(strlen(name) - strlen(".so"));
    char *helper =
        install_helper(brief_format("%.*s-musl.so", stem_length, name).text);
    if (!program->is_on_musl || access(helper, R_OK) != 0) {
        free(helper);
        helper = install_helper(name);
    }
    char *loadable = install_loadable(helper);
    text_append(preloads, ":", "%s", loadable);
    free(helper);
    free(loadable);
}

/* The user's own flags come first, then those of the SPEC, and then gcbench's.
 * `variables` has those of the SPEC. */
static void add_runtime_variables(struct words *variables,
                                  const struct measurement *measurement,
                                  const char *log_path)
{
    const struct spec *spec = &measurement->allocator->spec;
    const struct runtime_support *runtime = spec->known->backend->runtime;
    const char *name = runtime->flags_variable, *users = getenv(name),
               *asked = words_value(variables, name);
    struct words flags = {0};
    runtime->add_log_flags(&flags, &spec->settings, log_path,
                           measurement->settings->sizes_heaps);
    char *own = runtime_join_flags(&flags),
         *all = text_format("%s=%s %s %s", name, users ? users : "",
                            asked ? asked : "", own),
         *home = runtime_home(runtime, &spec->settings);
    words_set(variables, all);
    words_add(variables, "GCBENCH_FLAGS_VARIABLE=%s", name);
    words_add(variables, "GCBENCH_FLAGS=%s", own);
    if (home) {
        const char *path = getenv("PATH");
        words_add(variables, "%s=%s", runtime->home_variable, home);
        words_add(variables, "PATH=%s/bin:%s", home,
                  path ? path : "/usr/bin:/bin");
    }
    words_free(&flags);
    free(own);
    free(all);
    free(home);
}

static void add_variables(struct words *argv,
                          const struct measurement *measurement,
                          struct hooks hooks)
{
    const struct allocator *allocator = measurement->allocator;
    const struct program *program = measurement->program;
    const struct backend *backend = allocator->spec.known->backend;
    char *preloads = NULL, *library = NULL;
    if (hooks.library) {
        append_helper(&preloads, hooks.library, program);
        words_add(argv, "env=GCBENCH_HOOKS=%s", preloads);
        if (allocator->entries && !measurement->is_trimmed)
            append_helper(
                &preloads,
                brief_format("entries-%s.so", allocator->entries).text,
                program);
    }
    if (hooks.ring_fd)
        words_add(argv, "env=" RING_VARIABLE "=/proc/%d/fd/%d", (int)getpid(),
                  hooks.ring_fd);
    append_helper(&preloads, "witness.so", program);
    if (program->runs_as_is) {
        words_add(argv, "env=LD_PRELOAD=%s", preloads);
        words_add(argv, "env=GCBENCH_EXPECT=itself");
        free(preloads);
        return;
    }
    if (allocator->preload) {
        library = install_loadable(allocator->record.library
                                       ? allocator->record.library
                                       : allocator->preload);
        if (allocator->forwarder)
            text_append(&preloads, ":", "%s", allocator->forwarder);
        text_append(&preloads, ":", "%s", library);
        if (allocator->forwarder)
            text_replace(&library, allocator->forwarder);
    }
    if (backend->runtime)
        append_helper(&preloads, backend->runtime->quiet_helper, program);
    if (allocator->companions)
        text_append(&preloads, ":", "%s", allocator->companions);
    const char *libc = allocator->libc_preload ? allocator->libc_preload
                                               : program->libc_preload;
    if (libc && !library && !backend->program)
        text_append(&preloads, ":", "%s", libc);
    struct words variables = {0};
    words_add(&variables, "LD_PRELOAD=%s", preloads);
    if (backend->program) {
        words_add(&variables, "GCBENCH_EXPECT=%s",
                  allocator->is_in_program ? "itself" : backend->name);
        backend->program->add_variables(&variables, &allocator->spec.settings);
        if (backend->runtime)
            add_runtime_variables(&variables, measurement, hooks.log_path);
    } else if (measurement->settings->keeps_linked_malloc) {
        words_add(&variables, "GCBENCH_EXPECT=linked");
    } else {
        words_add(&variables, "GCBENCH_EXPECT=%s", library ? library : "libc");
    }
    words_add_all(&variables, &allocator->env);
    for (size_t i = 0, settings_seen = 0; i < variables.count; i++) {
        words_add(argv, "env=%s", variables.items[i]);
        if (catalog_reader_of(variables.items[i]))
            words_add(argv, "env=GCBENCH_SETTING_%zu=%s", settings_seen++,
                      variables.items[i]);
    }
    words_free(&variables);
    free(preloads);
    free(library);
}

static void begin(struct launch *launch, const struct measurement *measurement)
{
    const struct run_settings *settings = measurement->settings;
    *launch = (struct launch){.input = measurement->program->input,
                              .detects_reading = settings->has_unread_input &&
                                                 input_is_waiting(),
                              .drop_stdout = true,
                              .has_guard = true};
    environment_inherit(&launch->env, true);
    char *launcher = install_helper("launcher");
    words_add_all(&launch->argv, &settings->wrapper);
    words_add(&launch->argv, "%s", launcher);
    free(launcher);
}

static void end(struct launch *launch, const struct measurement *measurement)
{
    words_add(&launch->argv, "--");
    words_add_all(&launch->argv, &measurement->program->command);
}

void invocation_probe(struct launch *launch,
                      const struct measurement *measurement)
{
    begin(launch, measurement);
    words_add(&launch->argv, "iterations=1");
    add_variables(&launch->argv, measurement, (struct hooks){0});
    words_add(&launch->argv, "env=GCBENCH_PROBE=1");
    end(launch, measurement);
}

static void add_step(struct words *argv, const struct program *program,
                     const char *key, const char *line)
{
    char *located = program_locate(program->folder, line, true);
    if (located)
        words_add(argv, "%s=%s", key, located);
    free(located);
}

static void add_steps(struct words *argv, const struct measurement *measurement)
{
    const struct program_steps *steps = &measurement->program->steps;
    add_step(argv, measurement->program, "prepare", steps->prepare);
    add_step(argv, measurement->program, "conclude", steps->conclude);
    add_step(argv, measurement->program, "load", steps->load);
    add_step(argv, measurement->program, "ready", steps->ready);
    /* Within the fork's own limit, so that the launcher can say what was late.
     */
    int64_t limit_ns = measurement->timeout_ns ? measurement->timeout_ns / 4 * 3
                                               : 30 * SECOND_NS;
    words_add(argv, "ready-limit-ms=%" PRId64,
              LESSER(limit_ns / MS_NS, INT32_MAX));
}

static void add_scores(struct words *argv, const struct program *program,
                       const struct run_settings *settings)
{
    const struct load_tool *tool = load_tool_of(program->steps.load);
    if (tool)
        words_add(argv, "load-failure=%s", tool->failure);
    for (size_t i = program->first_score;
         i < LESSER(program->first_score + program->score_count,
                    settings->score_count);
         i++) {
        const struct score *score = &settings->scores[i];
        bool combines = tool && score->tool && tool->runs_several_tests;
        words_add(argv, "score=%s:%s%s:%s", score->name,
                  score->is_optional ? "?" : "",
                  !combines                       ? ""
                  : score->better == SCORE_HIGHER ? "h"
                                                  : "m",
                  score->pattern);
    }
}

bool invocation_reads_typical_rss(const struct measurement *measurement)
{
    enum { SETTLING_FORKS = 2 };
    return measurement->benchmark->reads_typical_rss &&
           (!measurement->program->steps.load ||
            measurement->earlier_forks < SETTLING_FORKS);
}

/* Waiting for a server's RSS to settle takes seconds, so one fork does. */
static int64_t settling_limit_ns(const struct measurement *measurement)
{
    const struct run_settings *settings = measurement->settings;
    bool is_judged = invocation_reads_typical_rss(measurement);
    for (size_t i = 0; i < settings->judged.count; i++)
        is_judged |= settings->judged.items[i].shown->topic == TOPIC_RELEASE;
    if ((measurement->earlier_forks > 0 && !is_judged) ||
        (settings->is_hooked && !is_judged) || measurement->turn_ns)
        return 0;
    return LESSER(measurement->timeout_ns ? measurement->timeout_ns / 2
                                          : INT64_MAX,
                  30 * SECOND_NS);
}

bool invocation_counts_calls(const struct measurement *measurement)
{
    return measurement->earlier_forks == 0 &&
           !measurement->program->runs_as_is &&
           !measurement->settings->is_hooked &&
           !measurement->allocator->spec.known->backend->collects;
}

void invocation_measure(struct launch *launch,
                        const struct measurement *measurement,
                        struct hooks hooks)
{
    const struct run_settings *settings = measurement->settings;
    struct words *argv = &launch->argv;
    begin(launch, measurement);
    words_add(argv, "warmup=%" PRIu64, measurement->benchmark->warmup);
    words_add(argv, "iterations=%" PRIu64, measurement->benchmark->iterations);
    words_add(argv, "show-output=%d", settings->show_output);
    words_add(argv, "ignore-failure=%d", measurement->program->ignores_failure);
    words_add(argv, "watch=%d", (int)measurement->watch);
    words_add(argv, "own-tmpdir=%d", measurement->has_own_tmpdir);
    words_add(argv, "settling-limit-ms=%" PRId64,
              settling_limit_ns(measurement) / MS_NS);
    add_steps(argv, measurement);
    const struct program *program = measurement->program;
    words_add(argv, "check-output=%d", program->checks_output);
    add_scores(argv, program, settings);
    add_variables(argv, measurement, hooks);
    const struct benchmark *benchmark = measurement->benchmark;
    words_add(argv, "until-told=%d",
              benchmark->soak_ns > 0 || benchmark->stop_after_ns > 0);
    words_add(argv, "measures-settling=%d",
              benchmark->reads_typical_rss && benchmark->soak_ns > 0);
    words_add(argv, "repeats-load=%d",
              benchmark->soak_ns > 0 && !benchmark->reads_typical_rss);
    if (benchmark->soak_ns && !program->collector && !program->is_on_musl)
        words_add(argv, "env=GCBENCH_MAY_RESTART=1");
    if (invocation_counts_calls(measurement))
        words_add(argv, "env=GCBENCH_COUNT_CALLS=1");
    end(launch, measurement);
}
