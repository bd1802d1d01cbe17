/*
 * A command's output, kept in bounded memory for its scores and its last words.
 */
#ifndef GCBENCH_LAUNCHER_CAPTURE_H
#define GCBENCH_LAUNCHER_CAPTURE_H

#include "harness/launcher/scores.h"

struct capture {
    int read_fd, write_fd;
    bool is_shown;         /* On standard error too. */
    struct scores *scores; /* May be NULL. */
    char *text;
    size_t bytes;
};

struct capture capture_open(const struct job *job, struct scores *scores);

/* Takes in one piece of what is waiting; false if nothing was. */
bool capture_read(struct capture *capture);

/* Once the command has ended: reads the rest, and scans it for scores. */
void capture_finish(struct capture *capture);

/* Its last lines, as one, after a colon; or "". It lasts until the next call.
 */
const char *capture_tail(const struct capture *capture);

void capture_close(struct capture *capture);

#endif
