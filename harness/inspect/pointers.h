/*
 * Tells lost blocks from held ones. A sampled block is held if any word of the
 * process's memory looks like a pointer into it, unless that word lies in a
 * sampled block that is lost itself. So a stale word can make a lost block seem
 * held, and only a disguised pointer can do the reverse.
 */
#ifndef GCBENCH_INSPECT_POINTERS_H
#define GCBENCH_INSPECT_POINTERS_H

#include "harness/inspect/subject.h"

/* Sets `lost` on the subject's samples of malloc's blocks, as far as it can be
 * known. It reads all the writable memory that is in use, once or twice. */
void pointers_find_lost(struct subject *subject);

#endif
