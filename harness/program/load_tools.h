/* The usual tools for a --load, and how to read what they print. Every pattern
 * is a POSIX extended regular expression. */
#ifndef GCBENCH_PROGRAM_LOAD_TOOLS_H
#define GCBENCH_PROGRAM_LOAD_TOOLS_H

#include "harness/model/result.h"

struct load_tool {
    const char *name;
    const char *options;      /* If not NULL, the row needs these. */
    const char *fixed_length; /* Options that make it run for a set time. */
    const char *throughput;   /* Its group is requests a second. */
    const char *p99;          /* In ms, unless a unit follows; may be NULL. */
    const char *failure;      /* It reports failed requests. */
    bool runs_several_tests;  /* Of one length, and prints figures for each. */
    const char *fixed_rate;   /* Options that pace its requests; may be NULL. */
};

/* The one that a line for the shell starts; NULL for none, or a NULL line. */
const struct load_tool *load_tool_of(const char *load);

bool load_tool_has_fixed_length(const struct load_tool *tool, const char *load);
bool load_tool_has_fixed_rate(const struct load_tool *tool, const char *load);

/* Adds the scores `throughput` and `p99`, unless those names are taken. */
void load_tool_add_scores(const struct load_tool *tool, const char *load,
                          struct result *result);

#endif
