#include "harness/run/fit.h"

#include <math.h>

#include "harness/plan/plan.h"
#include "harness/resolve/install.h"
#include "harness/run/lab.h"

#define SMALLEST_LIVE "256K"

/* On the reference. A round of a bundle's allocators can take sixty times as
 * long, and a race needs several rounds. */
#define LONGEST_PASS_NS (0.25 * (double)SECOND_NS)
enum { PASSES_IN_A_RACE = 60 * 5 };

/* A collector left to itself takes nearly three times the live data, and the
 * driver and the page cache need room too. */
enum { MEMORY_MULTIPLE = 4 };

static bool plan_with(struct plan *plan, const struct plan_request *request,
                      const char *axis, const char *value)
{
    struct plan_request trial = *request;
    trial.axes = NULL;
    trial.axis_count = 0;
    plan_request_set(&trial, axis, value);
    struct error too_large;
    bool ok = plan_build(plan, &trial, &too_large);
    trial.workloads = (struct words){0};
    plan_request_release(&trial);
    return ok;
}

/* For each byte of live data, with which the work grows; 0 if it cannot tell.
 */
static double time_reference_ns(const struct plan_request *request,
                                const struct run_settings *asked)
{
    struct run_settings settings = *asked;
    settings.mode = MODE_SS;
    struct error absent;
    struct plan plan = {0};
    struct contender *reference =
        contender_open(catalog_reference()->name, NULL, &settings, &absent);
    double least_ns = NAN;
    if (reference && plan_with(&plan, request, "live", SMALLEST_LIVE)) {
        struct benchmark *brief = plan.benchmarks;
        brief->warmup = brief->iteration_ns = 0;
        brief->iterations = 3;
        struct intake *intake = intake_new();
        measure_fork(
            &(struct measurement){brief, reference->allocator, &settings},
            intake);
        for (size_t i = 0; i < intake->fork.iteration_count; i++)
            least_ns =
                fmin(least_ns, (double)intake->fork.iterations[i].wall_ns /
                                   (double)brief->live_bytes);
        intake_free(intake);
    }
    plan_release(&plan);
    contender_free(reference);
    return fmax(least_ns, 0);
}

/* NULL if it fits. */
static const char *misfit(const struct plan_request *request,
                          const char *preset, double most_live_bytes)
{
    struct plan plan = {0};
    const char *cause = NULL;
    if (!plan_with(&plan, request, "preset", preset) ||
        MEMORY_MULTIPLE * plan.benchmarks->live_bytes >
            request->available_bytes)
        cause = "memory";
    else if ((double)plan.benchmarks->live_bytes > most_live_bytes)
        cause = "speed";
    plan_release(&plan);
    return cause;
}

char *fit_default_size(struct plan_request *request,
                       const struct run_settings *settings)
{
    char *bundled = install_bundled_libraries();
    double ns_per_byte = bundled ? time_reference_ns(request, settings) : 0;
    free(bundled);
    double longest_ns =
        settings->deadline_ns
            ? fmin(LONGEST_PASS_NS,
                   (double)settings->deadline_ns / (double)PASSES_IN_A_RACE)
            : LONGEST_PASS_NS;
    double most_live_bytes =
        ns_per_byte > 0 ? longest_ns / ns_per_byte : INFINITY;

    const struct preset *preset = workload_list[0]->presets;
    const char *cause = misfit(request, preset->name, most_live_bytes);
    if (!cause)
        return NULL;
    while (preset->name && misfit(request, preset->name, most_live_bytes))
        preset++;
    const char *axis = preset->name ? "preset" : "live";
    const char *value = preset->name ? preset->name : SMALLEST_LIVE;
    plan_request_set(request, axis, value);
    return text_format("--%s=%s was chosen to suit this machine's %s; to "
                       "compare another with it, give that one the same",
                       axis, value, cause);
}
