#include "harness/model/findings.h"

#include "harness/model/shape_rows.h"

const char *const verdict_names[] = {"", "pass", "inconclusive", "regression",
                                     NULL};

static const char *const judged_time_names[] = {"", "own", "wall", "cpu", NULL};

#define ITEM struct comparison
const struct shape comparison_shape = SHAPE(
    "comparison", SCALAR(TEXT, REQUIRED, workload, "its name"),
    SCALAR(TEXT, OPTIONAL, benchmark,
           "the workload and what was chosen for it"),
    SCALAR(TEXT, OPTIONAL, allocator, "compare: the label on both sides"),
    SCALAR(TEXT, REQUIRED, metric, "as --metric names it"),
    SCALAR(REAL, ALWAYS, ratio, "candidate over baseline"),
    SCALAR(REAL, ALWAYS, low, "of the ratio's interval"),
    SCALAR(REAL, ALWAYS, high, "of the ratio's interval; null if unbounded"),
    SCALAR(REAL, OPTIONAL, baseline,
           "gate: its own figure in an average pair, in base units"),
    SCALAR(REAL, OPTIONAL, candidate, "gate: the same"),
    CHOICE(REQUIRED, verdict, verdict_names, "against the threshold"),
    SCALAR(BOOL, ALWAYS, advisory,
           "if true, it does not count towards the verdict"),
    SCALAR(INT, ALWAYS, pairs, "of forks; null in compare, which has none"),
    SCALAR(INT, OPTIONAL, interleaved_pairs,
           "gate: those of them that were judged by CPU time, in turns"),
    CHOICE(OPTIONAL, time, judged_time_names,
           "gate: what whole forks were judged by"),
    SCALAR(TEXT, OPTIONAL, message, "why there is no ratio or no verdict"));
#undef ITEM

#define ITEM struct unmatched
const struct shape unmatched_shape =
    SHAPE("unmatched", SCALAR(TEXT, REQUIRED, name, "of the case"),
          SCALAR(TEXT, REQUIRED, reason, "such as being in one file only"));
#undef ITEM

const char *const diagnosis_names[] = {
    "stable", "program-leak", "allocator-growth", "inconclusive", NULL};

static const char *const growing_part_names[] = {
    "", "rss", "live", "holes", "idle", "own-maps", "stacks", NULL};

#define ITEM struct diagnosis
const struct shape diagnosis_shape = SHAPE(
    "diagnosis",
    CHOICE(REQUIRED, verdict, diagnosis_names, "whether memory grows, and why"),
    SCALAR(TEXT, REQUIRED, message, "the same in words, with a remedy"),
    SCALAR(TEXT, OPTIONAL, holder, "of a leak: the structure that grew most"),
    SCALAR(TEXT, OPTIONAL, remark,
           "on a steady RSS that is far above live data"),
    CHOICE(OPTIONAL, part, growing_part_names,
           "on which the verdict rests; if absent, live for a leak and "
           "otherwise rss"),
    SCALAR(REAL, ALWAYS, growth_bytes_per_second, "of that part"),
    SCALAR(REAL, ALWAYS, low, "of the growth's interval"),
    SCALAR(REAL, ALWAYS, high, "of the growth's interval"),
    SCALAR(REAL, OPTIONAL, rss_growth_bytes_per_second,
           "of RSS, without what the kernel can drop"),
    NESTED(POINTER, OPTIONAL, start, parts_shape,
           "a program's memory when its warm-up ended"),
    NESTED(POINTER, OPTIONAL, end, parts_shape, "and at the end"),
    SCALAR(INT, ALWAYS, limit_bytes, "--memory-limit, or what was available"),
    SCALAR(INT, ALWAYS, until_limit_ns,
           "at that pace; 0 if a limit was reached"),
    LIST(OPTIONAL, sites, site_count, site_shape,
         "a program's functions whose memory grows: those that lose it, and "
         "then the worst, first"),
    SCALAR(INT, OPTIONAL, more_sites, "left off the end of that list"));
#undef ITEM

#define ITEM struct tuning
const struct shape tuning_shape =
    SHAPE("tuning", SCALAR(INT, ALWAYS, budget_bytes, "for peak RSS"),
          SCALAR(INT, OPTIONAL, max_pause_ns, "allowed"),
          SCALAR(INT, OPTIONAL, smallest_heap_bytes,
                 "the least fixed heap that the collector completed in"),
          SCALAR(INT, OPTIONAL, smallest_budget_bytes,
                 "if nothing fits: a budget that would"),
          SCALAR(TEXT, OPTIONAL, smallest_spec, "what would fit that"),
          SCALAR(TEXT, OPTIONAL, best_malloc,
                 "in earlier releases: a malloc measured for reference"));
#undef ITEM

static const char *const step_names[] = {"env", "call", "flags", "note", NULL};

#define ITEM struct step
static const struct shape step_shape = SHAPE(
    "step",
    CHOICE(REQUIRED, kind, step_names,
           "a variable, a change of code, a runtime's flags, or a caution"),
    SCALAR(TEXT, REQUIRED, text, "a variable is quoted for a shell"));
#undef ITEM

#define ITEM struct recommendation
const struct shape recommendation_shape = SHAPE(
    "recommendation", SCALAR(TEXT, REQUIRED, spec, "for --alloc"),
    SCALAR(TEXT, ALWAYS, baseline,
           "the SPEC that it varies; null if that is the one recommended"),
    SCALAR(TEXT, OPTIONAL, runner_up, "the SPEC that came next in the search"),
    SCALAR(REAL, ALWAYS, speedup, "over the baseline, on fresh forks"),
    SCALAR(REAL, ALWAYS, low, "of the speed-up's interval"),
    SCALAR(REAL, ALWAYS, high, "of the speed-up's interval"),
    SCALAR(INT, ALWAYS, peak_rss_bytes, "the most of any fresh fork"),
    LIST(ALWAYS, steps, step_count, step_shape,
         "to do the same in another program"));
#undef ITEM

#define ITEM struct noise_level
const struct shape noise_level_shape = SHAPE(
    "noise",
    SCALAR(TEXT, REQUIRED, benchmark,
           "the workload and what was chosen for it"),
    SCALAR(TEXT, REQUIRED, metric, "as in a comparison"),
    SCALAR(REAL, ALWAYS, deviation, "of the logarithm of one pair's ratio"),
    SCALAR(INT, REQUIRED, pairs, "that were run"));
#undef ITEM

#define ITEM struct estimate
const struct shape estimate_shape = SHAPE(
    "estimate", SCALAR(REAL, REQUIRED, threshold, "as a share"),
    SCALAR(INT, REQUIRED, time_ns, "the median for an unchanged candidate"),
    SCALAR(INT, REQUIRED, pairs, "the median, over all benchmarks"),
    SCALAR(REAL, REQUIRED, pass_share, "of the simulated runs"));
#undef ITEM
