/* Fills 32 MiB, and forks four children that share it, or with an argument
 * write to it all. They live for most of a second. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TABLE_BYTES = 32 << 20, CHILDREN = 4 };

int main(int argc, char **argv)
{
    (void)argv;
    char *table = malloc(TABLE_BYTES);
    memset(table, 1, TABLE_BYTES);
    for (int i = 0; i < CHILDREN; i++) {
        if (fork() != 0)
            continue;
        if (argc > 1)
            memset(table, 2, TABLE_BYTES);
        usleep(700000);
        _exit(0);
    }
    while (wait(NULL) > 0)
        continue;
    free(table);
    return 0;
}
