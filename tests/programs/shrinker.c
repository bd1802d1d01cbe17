/* A server that fills 24 MiB, makes the file ./up, and then gives all back in
 * six steps over two seconds. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/common.h"

int main(void)
{
    char *start = mmap(NULL, 24 * MIB, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(start, 1, 24 * MIB);
    close(creat("up", 0600));
    for (size_t step = 0; step < 6; step++) {
        usleep(300000);
        munmap(start + step * 4 * MIB, 4 * MIB);
    }
    return pause();
}
