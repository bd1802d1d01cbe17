/* What @PORT@ and @DIR@ stand for in one fork: a free loopback port, and an
 * empty folder. */
#ifndef GCBENCH_LAUNCHER_PLACES_H
#define GCBENCH_LAUNCHER_PLACES_H

#include "harness/launcher/job.h"

/* Makes those that the job names, and puts them into its command and its steps.
 */
void places_fill_in(struct job *job);

/* The command, with each glob in the folder matched now. No shell could do that
 * before the folder was made. */
char **places_match_files(const struct job *job);

/* Removes the folder, with all that is in it but what is mounted there. */
void places_remove(const struct job *job);

bool places_port_is_listening(const struct job *job);

#endif
