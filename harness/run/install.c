#include "harness/run/install.h"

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

char *install_helper(const char *name)
{
    char *beside = text_format("%slibexec", own_folder());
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
    int fd = open(opened, O_PATH | O_CLOEXEC);
    free(opened);
    return text_format("/proc/%d/fd/%d%s%s", (int)getpid(), fd,
                       whole ? "" : "/", whole ? "" : name);
}
