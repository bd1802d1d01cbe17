#include "harness/run/fit.h"

#include <math.h>

#include "harness/plan/plan.h"
#include "harness/plan/sizing.h"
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

/* A request can take a slow collector twenty times as long as the reference,
 * and half of the time must be left to catch up in. */
#define REQUEST_HEADROOM 40.0

/* An arena or a runtime takes its whole heap at once, and a machine that is
 * short of memory holds requests up. */
enum { PACED_MEMORY_MULTIPLE = 8 };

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

/* The quickest of a few passes on the reference; 0 if it cannot tell. They are
 * warm-ups, which need keep no pace. */
static double time_reference_ns(struct benchmark *brief,
                                const struct run_settings *asked)
{
    struct run_settings settings = *asked;
    settings.mode = MODE_SS;
    struct error absent;
    struct contender *reference =
        contender_open(catalog_reference()->name, NULL, &settings, &absent);
    struct intake *intake = intake_new();
    brief->iterations = brief->warmup_ns = 0;
    brief->warmup = 3;
    if (reference)
        measure_fork(
            &(struct measurement){brief, reference->allocator, &settings},
            intake);
    double least_ns = NAN;
    for (size_t i = 0; i < intake->fork.iteration_count; i++)
        least_ns = fmin(least_ns, (double)intake->fork.iterations[i].wall_ns);
    intake_free(intake);
    contender_free(reference);
    return fmax(least_ns, 0);
}

/* For each byte of live data, with which the work grows. */
static double time_per_byte_ns(const struct plan_request *request,
                               const struct run_settings *settings)
{
    struct plan plan = {0};
    double ns = plan_with(&plan, request, "live", SMALLEST_LIVE)
                    ? time_reference_ns(plan.benchmarks, settings) /
                          (double)plan.benchmarks->live_bytes
                    : 0;
    plan_release(&plan);
    return ns;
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
    double ns_per_byte = bundled ? time_per_byte_ns(request, settings) : 0;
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

/* Of one request in a small heap, with no wait between two. */
static double time_request_ns(const struct plan_request *request,
                              const struct workload *workload,
                              const struct run_settings *settings)
{
    struct words choices = {0};
    words_split(&choices,
                "live=" SMALLEST_LIVE " " WORKLOAD_RATE "=2000000 span=1ms",
                " ");
    struct benchmark brief;
    struct error too_large;
    double ns =
        sizing_make_benchmark(&brief, workload, &choices, request, &too_large)
            ? time_reference_ns(&brief, settings) /
                  (double)workload->pace(&brief.config).requests
            : 0;
    json_decref(brief.params);
    json_decref(brief.chosen);
    words_free(&choices);
    return ns;
}

char *fit_default_rate(struct plan_request *request,
                       const struct run_settings *settings)
{
    /* Live data falls with the rate, so that a pass has as many collections. */
    static const struct {
        const char *rate, *live;
    } steps[] = {{"20000", "20M"},      {"10000", "10M"}, {"5000", "5M"},
                 {"2000", "2M"},        {"1000", "1M"},   {"500", "512K"},
                 {"200", SMALLEST_LIVE}};
    const struct workload *workload = plan_request_paced(request);
    if (!workload || plan_request_axis(request, WORKLOAD_RATE))
        return NULL;
    double most_rate =
        SECOND_NS /
        (REQUEST_HEADROOM * time_request_ns(request, workload, settings));
    bool has_size = plan_request_axis(request, "live") ||
                    plan_request_axis(request, "sessions");
    size_t step = 0;
    for (uint64_t live_bytes; step + 1 < COUNT_OF(steps); step++) {
        units_parse_bytes(steps[step].live, &live_bytes, &(struct error){0});
        if (strtod(steps[step].rate, NULL) <= most_rate &&
            (has_size ||
             PACED_MEMORY_MULTIPLE * live_bytes <= request->available_bytes))
            break;
    }
    if (step == 0)
        return NULL;
    plan_request_set(request, WORKLOAD_RATE, steps[step].rate);
    if (!has_size)
        plan_request_set(request, "live", steps[step].live);
    return text_format("--rate=%s%s%s was chosen to suit this machine; to "
                       "compare another with it, give that one the same",
                       steps[step].rate, has_size ? "" : " --live=",
                       has_size ? "" : steps[step].live);
}
