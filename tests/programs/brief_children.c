/* Starts 200 children that free nothing. With an argument, it keeps a block for
 * each of them too.
 *
 *     brief_children [leaks] */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile last;

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < 200; i++) {
        if (fork() == 0) {
            for (int j = 0; j < 20; j++)
                last = malloc(500);
            return 0;
        }
        last = malloc(2000);
        if (wait(NULL) > 0 && argc == 1)
            free(last);
    }
    return 0;
}
