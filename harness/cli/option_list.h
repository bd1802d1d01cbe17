/* Every option is one row of this table. */
#ifndef GCBENCH_CLI_OPTION_LIST_H
#define GCBENCH_CLI_OPTION_LIST_H

#include "harness/base/param.h"
#include "harness/cli/option_values.h"

enum option_type {
    OPTION_FLAG,   /* bool */
    OPTION_TEXT,   /* const char * */
    OPTION_FILE,   /* const char * */
    OPTION_FILES,  /* struct words: repeatable, but never a list */
    OPTION_NAMES,  /* struct words: repeatable, and a list */
    OPTION_SPECS,  /* The same, where a backslash escapes a comma */
    OPTION_NUMBER, /* int64_t, as `param` describes */
    OPTION_SHARE,  /* double: a percentage, stored over 100 */
    OPTION_AXIS,   /* A list for the plan to sweep */
};

struct option_row {
    const char *name;
    enum option_type type;
    unsigned groups;
    size_t offset;
    const char *value; /* Stands for the value in help. */
    const char *help;  /* NULL for one that only gcbench itself uses. */
    struct param param;
    const char *alone; /* Its value when none is given; NULL if it needs one. */
    double min_percent, max_percent;
    bool for_host; /* With --target, the board is not told. */
};

/* Up to a row whose name is NULL. */
extern const struct option_row option_list[];

#endif
