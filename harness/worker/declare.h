/* Tells the driver what the backend can do, as its header declares. */
#ifndef GCBENCH_WORKER_DECLARE_H
#define GCBENCH_WORKER_DECLARE_H

void declare_backend(void);

#endif
