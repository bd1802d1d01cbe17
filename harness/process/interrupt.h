/* Ctrl-C, SIGTERM and SIGHUP. */
#ifndef GCBENCH_PROCESS_INTERRUPT_H
#define GCBENCH_PROCESS_INTERRUPT_H

/* From now on they end the process at once, wherever it waits. */
void interrupt_catch(void);

/* From now on there is work to save, so they only ask the run to end; unless
 * one comes over a second after the first. A closed pipe becomes an error. */
void interrupt_defer(void);

/* The signal that asked the run to end, or 0. */
int interrupt_signal(void);

#endif
