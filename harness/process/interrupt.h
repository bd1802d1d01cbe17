/* Ctrl-C and its kin end a run in good order, not the process. */
#ifndef GCBENCH_PROCESS_INTERRUPT_H
#define GCBENCH_PROCESS_INTERRUPT_H

void interrupt_catch(void);

/* The signal that asked the run to end, or 0. */
int interrupt_signal(void);

#endif
