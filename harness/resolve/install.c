#include "harness/resolve/install.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOADER_SEPARATORS " :;$"

static const char *own_folder(void)
{
    static char folder[PATH_MAX];
    if (!*folder && readlink("/proc/self/exe", folder, sizeof folder - 1) > 0)
        folder[text_file_name(folder) - folder] = '\0';
    return folder;
}

char *install_beside(const char *name)
{
    return text_format("%s%s", own_folder(), name);
}

char *install_bundled_libraries(void)
{
    char *loader = install_beside("lib/ld.so");
    bool bundled = access(loader, X_OK) == 0;
    free(loader);
    return bundled ? install_beside("lib") : NULL;
}

static const struct words *copies;

void install_map_files(const struct words *pairs)
{
    copies = pairs;
}

char *install_user_file(const char *path)
{
    for (size_t i = 0; copies && i + 1 < copies->count; i += 2)
        if (text_equal(copies->items[i], path))
            return text_copy(copies->items[i + 1]);
    return text_copy(path);
}

bool install_is_emulated(void)
{
    /* qemu disguises /proc/self/exe, but not this way to the same link. */
    char program[PATH_MAX] = "";
    return readlink("/proc/thread-self/exe", program, sizeof program - 1) > 0 &&
           text_starts_with(text_file_name(program), "qemu-");
}

char *install_helper(const char *name)
{
    char *beside = install_beside("libexec");
    char *path =
        access(beside, X_OK) == 0
            ? text_format("%s/%s", beside, name)
            : text_format("%s../libexec/gcbench/%s", own_folder(), name);
    free(beside);
    return path;
}

char *install_loadable(const char *path)
{
    if (!strpbrk(path, LOADER_SEPARATORS))
        return text_copy(path);
    /* Open the folder where that is enough, so that $ORIGIN still works. */
    const char *name = text_file_name(path);
    bool whole = strpbrk(name, LOADER_SEPARATORS) != NULL;
    char *opened = text_format(
        "%.*s", (int)(whole ? strlen(path) : (size_t)(name - path)), path);
    /* Each is opened once: a search may ask for it hundreds of times. */
    static struct words descriptors;
    size_t at = 0;
    while (at < descriptors.count && !text_equal(descriptors.items[at], opened))
        at += 2;
    if (at == descriptors.count) {
        words_add(&descriptors, "%s", opened);
        words_add(&descriptors, "/proc/%d/fd/%d", (int)getpid(),
                  open(opened, O_PATH | O_CLOEXEC));
    }
    free(opened);
    return text_format("%s%s%s", descriptors.items[at + 1], whole ? "" : "/",
                       whole ? "" : name);
}
