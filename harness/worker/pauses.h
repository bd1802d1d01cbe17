/* Reports a collector's pauses as they happen. */
#ifndef GCBENCH_WORKER_PAUSES_H
#define GCBENCH_WORKER_PAUSES_H

#include "allocators/heap_control.h"

/* For heap_options.on_pause. */
void pauses_note(const struct heap_pause *pause);

/* Between these, pauses are measured: each is also placed on a clock that
 * runs only then, and so skips warm-up and verification. */
void pauses_resume_measuring(void);
void pauses_suspend_measuring(void);

int64_t pauses_total_ns(void);

#endif
