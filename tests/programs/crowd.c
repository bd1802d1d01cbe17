/* Twelve children hold 20 MiB each at one moment, and then end at once. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/common.h"

enum { CHILDREN = 12 };

static void *volatile held;

int main(void)
{
    int release[2], ready[2];
    char byte;
    if (pipe(release) != 0 || pipe(ready) != 0)
        return 1;
    for (int i = 0; i < CHILDREN; i++)
        if (fork() == 0) {
            close(release[1]);
            held = memset(malloc(20 * MIB), 1, 20 * MIB);
            return write(ready[1], "", 1) != 1 ||
                   read(release[0], &byte, 1) != 0;
        }
    for (int i = 0; i < CHILDREN; i++)
        if (read(ready[0], &byte, 1) != 1)
            return 1;
    close(release[1]);
    while (wait(NULL) > 0)
        continue;
    return 0;
}
