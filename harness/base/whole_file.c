#include "harness/base/whole_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/base/units.h"

static char *folder_of(const char *path)
{
    return text_format("%.*s.", (int)(text_file_name(path) - path), path);
}

/* While the temporary file has a name, only SIGKILL may end the process. */
static void hold_signals(struct whole_file *file)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &file->signals_before);
    file->is_named = true;
}

void whole_file_abandon(struct whole_file *file)
{
    int cause = errno;
    if (file->out)
        fclose(file->out);
    if (file->is_named) {
        unlink(file->temporary);
        sigprocmask(SIG_SETMASK, &file->signals_before, NULL);
    }
    free(file->temporary);
    errno = cause;
}

bool whole_file_begin(struct whole_file *file, const char *path)
{
    *file = (struct whole_file){
        .path = path,
        .temporary = text_format("%s.%d.tmp", path, (int)getpid())};
    char *folder = folder_of(path);
    int fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    free(folder);
    /* FAT, which boards use, and NFS have no nameless files. */
    if (fd < 0) {
        hold_signals(file);
        fd = open(file->temporary,
                  O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    }
    if (fd < 0) {
        whole_file_abandon(file);
        return false;
    }
    struct stat old;
    if (stat(path, &old) == 0)
        fchmod(fd, old.st_mode & 0777);
    file->out = memory_checked(fdopen(fd, "w"));
    return true;
}

static bool give_name(struct whole_file *file)
{
    if (file->is_named)
        return true;
    hold_signals(file);
    unlink(file->temporary);
    struct brief nameless = brief_format("/proc/self/fd/%d", fileno(file->out));
    return linkat(AT_FDCWD, nameless.text, AT_FDCWD, file->temporary,
                  AT_SYMLINK_FOLLOW) == 0;
}

bool whole_file_commit(struct whole_file *file, bool durable)
{
    bool ok = fflush(file->out) == 0 && !ferror(file->out) &&
              (!durable || fsync(fileno(file->out)) == 0 || errno == EINVAL) &&
              give_name(file);
    if (ok) {
        ok = fclose(file->out) == 0;
        file->out = NULL;
    }
    ok = ok && rename(file->temporary, file->path) == 0;
    whole_file_abandon(file);
    return ok;
}

void whole_file_sweep(const char *path)
{
    const char *name = text_file_name(path);
    char *folder_path = folder_of(path);
    DIR *folder = opendir(folder_path);
    free(folder_path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!text_starts_with(entry->d_name, name) ||
            entry->d_name[strlen(name)] != '.')
            continue;
        char *ending;
        pid_t writer =
            (pid_t)strtol(entry->d_name + strlen(name) + 1, &ending, 10);
        if (writer > 0 && text_equal(ending, ".tmp") && kill(writer, 0) != 0 &&
            errno == ESRCH)
            unlinkat(dirfd(folder), entry->d_name, 0);
    }
    closedir(folder);
}

char *whole_file_follow_links(const char *name)
{
    enum { MOST_LINKS = 40 };
    char *path = text_copy(name), *target = memory_new(PATH_MAX, 1);
    ssize_t length;
    for (int i = 0;
         i < MOST_LINKS && (length = readlink(path, target, PATH_MAX)) > 0;
         i++) {
        int folder_length =
            *target == '/' ? 0 : (int)(text_file_name(path) - path);
        char *next =
            text_format("%.*s%.*s", folder_length, path, (int)length, target);
        free(path);
        path = next;
    }
    free(target);
    return path;
}

void whole_file_allow_signals(const struct whole_file *file)
{
    if (file->is_named)
        sigprocmask(SIG_SETMASK, &file->signals_before, NULL);
}
