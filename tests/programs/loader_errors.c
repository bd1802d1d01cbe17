/* Asks the loader for names that it lacks, and exits 0 if each error is whole.
 * The loader keeps its error in blocks from malloc. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static void *volatile last;

int main(void)
{
    for (size_t i = 0; i < 100; i++) {
        char name[2000] = "";
        memset(name, 'x', 19 * i + 1);
        if (dlsym(RTLD_DEFAULT, name) || !strstr(dlerror(), name))
            return 1;
        for (int j = 0; j < 300; j++)
            last = memset(malloc(24), 1, 24);
    }
    return 0;
}
