/* Reads the figures that --score asks for out of what a command prints. */
#ifndef GCBENCH_LAUNCHER_SCORES_H
#define GCBENCH_LAUNCHER_SCORES_H

#include <regex.h>

#include "harness/launcher/job.h"

struct score_reader {
    const char *name, *pattern;
    regex_t regex;
    bool is_optional;
    /* Of several matches. The harmonic mean of rates is that of equal tests. */
    enum { TAKES_LAST, TAKES_HARMONIC_MEAN, TAKES_MOST } takes;
    double matches;
    double value;  /* Of the last match; NaN if there was none, or a bad one. */
    char unit[24]; /* What follows that. */
    char fault[200]; /* What was wrong with a bad one. */
};

struct scores {
    struct score_reader *readers;
    size_t count;
};

/* The job gives each as NAME:FLAGS:PATTERN. The flags are ? for optional, h for
 * the harmonic mean, and m for the most. */
void scores_init(struct scores *scores, const struct job *job);

/* `text` is whole lines, and follows or overlaps what was scanned before. */
void scores_scan(struct scores *scores, const char *text);

/* Ends one run's output. Sends the figures if it is `measured`, and returns
 * NULL; or returns why one is missing. */
const char *scores_conclude(struct scores *scores, bool measured);

#endif
