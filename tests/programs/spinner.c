/* Allocates for so much CPU time, and then appends to ./served the name of the
 * file that serves malloc. With `nobody`, it first gives up being root.
 *
 *     spinner MILLISECONDS [nobody] */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    FILE *served = fopen("served", "a");
    if (!served || argc < 2 || (argc > 2 && setuid(65534) != 0))
        exit(1);
    while (clock() < strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000))
        for (int i = 0; i < 1000; i++)
            free(malloc(32));
    Dl_info info;
    if (dladdr(dlsym(RTLD_DEFAULT, "malloc"), &info))
        fprintf(served, "%s\n", basename(info.dli_fname));
    return fclose(served);
}
