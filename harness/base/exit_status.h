/* What the driver exits with; docs/results.md says when. */
#ifndef GCBENCH_BASE_EXIT_STATUS_H
#define GCBENCH_BASE_EXIT_STATUS_H

enum exit_status {
    EXIT_CLEAN,
    EXIT_FINDING,
    EXIT_USAGE,
    EXIT_FAILED,
    EXIT_INCONCLUSIVE,
    EXIT_SIGNAL_BASE = 128
};

#endif
