/* The standard output of a program, or of a server's load, kept in a nameless
 * file so that its digest can be sent as the fork's checksum. */
#ifndef GCBENCH_LAUNCHER_CHECKED_OUTPUT_H
#define GCBENCH_LAUNCHER_CHECKED_OUTPUT_H

#include "harness/launcher/job.h"

/* For a child that is about to exec. It does nothing unless the job checks
 * output. */
void checked_output_divert(const struct job *job);

/* After each run. The fork fails if a program's runs differ. Only a server's
 * first load counts, since later ones find its data there. */
void checked_output_send(const struct job *job);

#endif
