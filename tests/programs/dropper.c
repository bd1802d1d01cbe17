/* Gives up being root. A child of it then makes 1,000 blocks of 777 bytes, or
 * with an argument it starts another program.
 *
 *     dropper [exec] */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    (void)argv;
    if (setuid(65534) != 0)
        return 1;
    if (argc > 1)
        return execl("/bin/true", "true", (char *)NULL);
    if (fork() != 0)
        return wait(NULL) < 0;
    for (int i = 0; i < 1000; i++)
        free(malloc(777));
    return 0;
}
