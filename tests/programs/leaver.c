/* A server whose first thread leaves. Another then fills 40 MiB, and makes the
 * file ./up. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/common.h"

static void *volatile held;

static void *work(void *first_thread)
{
    pthread_join(*(pthread_t *)first_thread, NULL);
    held = memset(malloc(40 * MIB), 1, 40 * MIB);
    close(creat("up", 0600));
    pause();
    return NULL;
}

int main(void)
{
    static pthread_t first, second;
    first = pthread_self();
    pthread_create(&second, NULL, work, &first);
    pthread_exit(NULL);
}
