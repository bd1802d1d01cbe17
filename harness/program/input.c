#include "harness/program/input.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/family.h"
#include "harness/base/text.h"

static bool is_own_input(const char *path)
{
    struct stat own, other;
    return fstat(STDIN_FILENO, &own) == 0 && stat(path, &other) == 0 &&
           own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

char *input_redirected_file(void)
{
    struct stat info;
    if (fstat(STDIN_FILENO, &info) != 0 || !S_ISREG(info.st_mode) ||
        lseek(STDIN_FILENO, 0, SEEK_CUR) != 0)
        return NULL;
    /* A shell deletes the file of a here-document. */
    struct proc_path own = proc_path(getpid(), "fd/0");
    char *path = realpath(own.text, NULL);
    if (!path || !is_own_input(path))
        text_replace(&path, own.text);
    return path;
}

bool input_is_waiting(void)
{
    int bytes = 0;
    return !isatty(STDIN_FILENO) &&
           ioctl(STDIN_FILENO, FIONREAD, &bytes) == 0 && bytes > 0;
}

bool input_check(struct error *err)
{
    return !input_is_waiting() ||
           is_own_input(proc_path(getppid(), "fd/0").text) ||
           error_set(err,
                     "the data in the pipe on standard input cannot be read "
                     "again for every fork; save it to a file and give that as "
                     "--input, or add </dev/null if it is not for the program");
}
