#include "harness/preload/tables.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct tracking_anchor tracking_anchor = {TRACKING_SIGNATURE};

void *tables_map(size_t bytes)
{
#ifdef SYS_mmap2
    const long call = SYS_mmap2;
#else
    const long call = SYS_mmap;
#endif
    long address = syscall(call, NULL, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    return address == -1 ? NULL : (void *)address;
}
