#include "harness/plan/plan.h"

#include <strings.h>

#include "harness/base/suggest.h"
#include "harness/model/secrets.h"
#include "harness/plan/sizing.h"

bool plan_check_size(double cases, struct error *err)
{
    return cases <= (double)PLAN_MAX_CASES ||
           error_set(err,
                     "the plan has %.0f cases, and the limit is 10,000; "
                     "shorten a list",
                     cases);
}

static bool axis_applies(const struct axis *axis,
                         const struct workload *workload)
{
    if (strcmp(axis->name, "preset") == 0)
        return workload->presets != NULL;
    if (strcmp(axis->name, "live") == 0)
        return workload->scale != NULL;
    return strcmp(axis->name, "threads") == 0 ||
           param_find(workload->params, axis->name);
}

struct selection {
    const struct workload **items;
    size_t count;
};

static void select_once(struct selection *selection,
                        const struct workload *workload)
{
    for (size_t i = 0; i < selection->count; i++)
        if (selection->items[i] == workload)
            return;
    *APPEND(selection->items, selection->count) = workload;
}

static bool select_workloads(struct selection *selection,
                             const struct words *names, struct error *err)
{
    for (size_t i = 0; i < names->count; i++) {
        bool all = strcasecmp(names->items[i], "all") == 0;
        const struct workload *named = workload_find(names->items[i]);
        char *known = NULL;
        struct suggestion nearest = {names->items[i]};
        for (const struct workload *const *each = workload_list; *each;
             each++) {
            text_append(&known, ", ", "%s", (*each)->name);
            suggest_offer(&nearest, (*each)->name);
            if (*each == named ||
                (all && !(*each)->replays_trace && !(*each)->pace))
                select_once(selection, *each);
        }
        bool ok = all || named ||
                  error_set(err, "unknown workload '%s'; use %s, or all",
                            names->items[i], known);
        free(known);
        if (!ok)
            return suggest_in_error(&nearest, err);
    }
    return true;
}

static bool check_axes(const struct selection *selection,
                       const struct plan_request *request, struct error *err)
{
    for (size_t i = 0; i < request->axis_count; i++) {
        const struct axis *axis = &request->axes[i];
        bool used = false;
        for (size_t j = 0; j < selection->count; j++)
            used |= axis_applies(axis, selection->items[j]);
        for (const struct workload *const *each = workload_list; !used && *each;
             each++)
            if (axis_applies(axis, *each))
                return error_set(
                    err,
                    "--%s applies to none of the chosen workloads; it belongs "
                    "to others, such as --workload=%s",
                    axis->name, (*each)->name);
    }
    return true;
}

static bool check_trace(const struct selection *selection,
                        const struct plan_request *request, struct error *err)
{
    bool replays = false;
    for (size_t i = 0; i < selection->count; i++)
        replays |= selection->items[i]->replays_trace;
    return replays == (request->trace != NULL) ||
           error_set(err, replays
                              ? "replay needs --trace=FILE"
                              : "--trace applies only to --workload=replay");
}

/* The first option given that only a workload takes, or NULL. */
static const char *workload_option(const struct plan_request *request)
{
    if (request->axis_count > 0)
        return request->axes->name;
    if (request->workloads.count > 0)
        return "workload";
    if (request->trace)
        return "trace";
    if (request->iteration_ns != UNKNOWN)
        return "iteration-time";
    return request->warmup_ns != UNKNOWN ? "warmup-time" : NULL;
}

static void add_line(json_t *params, const char *key, const char *line)
{
    char *shown = line ? secrets_hide_line(secrets_of_process(), line) : NULL;
    if (shown)
        json_object_set_new(params, key, shape_json_text(shown));
    free(shown);
}

static void plan_program(struct plan *plan, const struct plan_request *request,
                         const struct program *program)
{
    json_t *params = json_object();
    if (!program->label)
        json_object_set_new(params, "command", shape_json_text(program->text));
    add_line(params, SERVER_LOAD_KEY, program->steps.load);
    json_t *chosen = program->name ? json_object() : json_copy(params);
    add_line(params, "prepare", program->steps.prepare);
    add_line(params, "conclude", program->steps.conclude);
    *APPEND(plan->benchmarks, plan->benchmark_count) = (struct benchmark){
        .name = program->name ? program->name : PROGRAM_WORKLOAD_NAME,
        .revision = 1,
        .threads = 1,
        .warmup = (uint64_t)GREATER(
            program->warmup == UNKNOWN ? request->warmup : program->warmup, 0),
        .iterations = (uint64_t)GREATER(program->iterations == UNKNOWN
                                            ? request->iterations
                                            : program->iterations,
                                        1),
        .params = params,
        .chosen = chosen,
    };
}

static bool plan_programs(struct plan *plan, const struct plan_request *request,
                          struct error *err)
{
    const char *stray = workload_option(request);
    if (stray)
        return error_set(err, "--%s does not apply to a command", stray);
    for (size_t i = 0; i < request->program_count; i++)
        if (request->programs[i].benchmark == plan->benchmark_count)
            plan_program(plan, request, &request->programs[i]);
    return true;
}

static double count_benchmarks(const struct workload *workload,
                               const struct plan_request *request)
{
    double count = 1;
    for (size_t i = 0; i < request->axis_count; i++)
        if (axis_applies(&request->axes[i], workload))
            count *= (double)request->axes[i].values.count;
    return count;
}

/* The last axis changes fastest, as in nested loops. */
static void choose(struct words *choices, const struct workload *workload,
                   const struct plan_request *request, size_t index)
{
    size_t stride = (size_t)count_benchmarks(workload, request);
    for (size_t i = 0; i < request->axis_count; i++) {
        const struct axis *axis = &request->axes[i];
        if (!axis_applies(axis, workload))
            continue;
        stride /= axis->values.count;
        words_add(choices, "%s=%s", axis->name,
                  axis->values.items[index / stride % axis->values.count]);
    }
}

static void release_benchmark(struct benchmark *benchmark)
{
    json_decref(benchmark->params);
    json_decref(benchmark->chosen);
    json_decref(benchmark->inputs);
}

/* Each small size is kept unless the user chose otherwise, or something that it
 * does not go with. */
static bool make_benchmark(struct benchmark *benchmark,
                           const struct workload *workload,
                           const struct words *choices,
                           const struct plan_request *request,
                           struct error *err)
{
    struct words kept = {0}, small = {0};
    words_add_all(&kept, choices);
    if (request->small_sizes && !words_value(choices, "preset"))
        words_split(&small, request->small_sizes, " ");
    for (size_t i = 0; i < small.count; i++) {
        struct brief name = brief_format(
            "%.*s", (int)strcspn(small.items[i], "="), small.items[i]);
        if (words_value(choices, name.text))
            continue;
        struct words more = {0};
        words_add_all(&more, &kept);
        words_add(&more, "%s", small.items[i]);
        struct benchmark trial;
        struct error clash;
        if (sizing_make_benchmark(&trial, workload, &more, request, &clash))
            words_add(&kept, "%s", small.items[i]);
        release_benchmark(&trial);
        words_free(&more);
    }
    bool ok = sizing_make_benchmark(benchmark, workload, &kept, request, err);
    words_free(&kept);
    words_free(&small);
    return ok;
}

static bool add_benchmarks(struct plan *plan, const struct workload *workload,
                           const struct plan_request *request,
                           struct error *err)
{
    json_t *seen = json_object();
    bool ok = true;
    size_t count = (size_t)count_benchmarks(workload, request);
    for (size_t i = 0; ok && i < count; i++) {
        struct words choices = {0};
        choose(&choices, workload, request, i);
        struct benchmark *benchmark =
            APPEND(plan->benchmarks, plan->benchmark_count);
        ok = make_benchmark(benchmark, workload, &choices, request, err);
        words_free(&choices);

        char *key = json_dumps(benchmark->chosen, JSON_COMPACT);
        text_append(&key, "", "%llu", (unsigned long long)benchmark->threads);
        ok = ok &&
             (!json_object_get(seen, key) ||
              error_set(err, "a list holds the same value twice; remove one"));
        json_object_set_new(seen, key, json_true());
        free(key);
    }
    json_decref(seen);
    return ok;
}

bool plan_build(struct plan *plan, const struct plan_request *request,
                struct error *err)
{
    *plan = (struct plan){0};
    if (request->program_count > 0)
        return plan_programs(plan, request, err);
    struct selection selection = {0};
    bool ok = select_workloads(&selection, &request->workloads, err) &&
              check_axes(&selection, request, err) &&
              check_trace(&selection, request, err);
    double benchmarks = 0;
    for (size_t i = 0; i < selection.count; i++)
        benchmarks += count_benchmarks(selection.items[i], request);
    ok = ok && plan_check_size(benchmarks, err);
    for (size_t i = 0; ok && i < selection.count; i++)
        ok = add_benchmarks(plan, selection.items[i], request, err);
    free(selection.items);
    return ok;
}

void plan_add_variant(struct plan *plan, size_t index)
{
    struct benchmark copy = plan->benchmarks[index];
    copy.params = json_copy(copy.params);
    copy.chosen = json_copy(copy.chosen);
    json_incref(copy.inputs);
    *APPEND(plan->benchmarks, plan->benchmark_count) = copy;
}

void plan_release(struct plan *plan)
{
    for (size_t i = 0; i < plan->benchmark_count; i++) {
        release_benchmark(&plan->benchmarks[i]);
    }
    free(plan->benchmarks);
    *plan = (struct plan){0};
}
