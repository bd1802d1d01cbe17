#include "harness/program/check.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/fingerprint.h"
#include "harness/base/loader.h"
#include "harness/base/sysfile.h"
#include "harness/base/units.h"

char *program_find(const char *name)
{
    struct words folders = {0};
    const char *search = getenv("PATH");
    if (strchr(name, '/'))
        search = "";
    else if (!search)
        search = "/usr/bin:/bin";
    words_split(&folders, search, ":");
    char *found = NULL;
    for (size_t i = 0; !found && i < folders.count; i++) {
        char *path = text_format("%s%s%s", folders.items[i],
                                 *folders.items[i] ? "/" : "", name);
        struct stat info;
        if (access(path, X_OK) == 0 && stat(path, &info) == 0 &&
            S_ISREG(info.st_mode))
            found = path;
        else
            free(path);
    }
    words_free(&folders);
    return found;
}

static bool check_loader(const char *path, const char *loader,
                         struct error *err)
{
    if (!*loader)
        return error_set(err,
                         "%s is a static program, so its malloc cannot be "
                         "replaced; link it dynamically",
                         path);
    if (strstr(loader, "/bin/linker") || strstr(loader, "ld-uClibc"))
        return error_set(
            err,
            "%s is started by %s, and gcbench can watch only programs on glibc "
            "or musl; measure a workload or a trace instead",
            path, loader);
    return true;
}

/* What really runs, once any #! has been followed. */
struct runner_file {
    struct brief loader;
    bool is_shell;
};

static bool check_program(const char *path, int scripts_left,
                          struct runner_file *found, struct error *err)
{
    struct brief *loader = &found->loader;
    found->is_shell =
        fnmatch("@(env|sh|?ash|?sh)", text_file_name(path), FNM_EXTMATCH) == 0;
    struct stat info;
    if (stat(path, &info) == 0 && info.st_mode & (S_ISUID | S_ISGID))
        return error_set(
            err,
            "%s is setuid or setgid, so the loader will not preload a malloc "
            "into it; measure a copy without that bit",
            path);
    FILE *file = fopen(path, "re");
    if (!file)
        return true; /* It may still be executable; the probe will tell. */
    bool ok = !loader_of(fileno(file), loader->text, sizeof loader->text) ||
              check_loader(path, loader->text, err);
    char line[256];
    if (ok && scripts_left > 0 && fgets(line, sizeof line, file) &&
        text_starts_with(line, "#!")) {
        char *interpreter = text_trim(line + 2);
        interpreter[strcspn(interpreter, " \t")] = '\0';
        ok = check_program(interpreter, scripts_left - 1, found, err);
    }
    fclose(file);
    return ok;
}

/* As from <(COMMAND), which only the first fork would get anything from. */
static bool check_arguments(const struct words *command, struct error *err)
{
    static const char *const starts[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 1; i < command->count; i++) {
        for (size_t j = 0; j < COUNT_OF(starts); j++) {
            const char *path = strstr(command->items[i], starts[j]);
            int fd = path ? (int)strtol(path + strlen(starts[j]), NULL, 10) : 0;
            struct stat info;
            if (fd > STDERR_FILENO && fstat(fd, &info) == 0 &&
                S_ISFIFO(info.st_mode) &&
                (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
                return error_set(err,
                                 "%s%d is a pipe, which cannot be read again "
                                 "for every fork; save its data to a file, and "
                                 "name that or give it as --input",
                                 starts[j], fd);
        }
    }
    return true;
}

/* A binary's text ends at its first NUL, and so does not count. */
static bool sets_preload(const struct program *program)
{
    static char text[1 << 16];
    const struct words *command = &program->command;
    bool sets = false;
    for (size_t i = 0; i < command->count; i++) {
        const char *path = i == 0 ? program->path : command->items[i];
        sets |= strstr(command->items[i], "LD_PRELOAD=") ||
                (i < 2 && path && stamp_of(path).inode &&
                 sysfile_read(path, text, sizeof text) &&
                 strstr(text, "LD_PRELOAD="));
    }
    return sets;
}

bool program_check(struct program *program, struct error *err)
{
    enum { MOST_NESTED_SCRIPTS = 4 };
    const struct words *command = &program->command;
    const char *input = program->input;
    struct stat info;
    if (input && (access(input, R_OK) != 0 || stat(input, &info) != 0))
        return error_errno(err, "--input: cannot read %s", input);
    if (input && (S_ISDIR(info.st_mode) || S_ISFIFO(info.st_mode) ||
                  S_ISSOCK(info.st_mode)))
        return error_set(err,
                         "--input: %s cannot be read again for every fork; "
                         "save it to a file",
                         input);
    if (!check_arguments(command, err))
        return false;
    struct runner_file found = {0};
    const char *path = program->path = program_find(command->items[0]);
    bool ok =
        path ? check_program(path, MOST_NESTED_SCRIPTS, &found,
                             program->runs_as_is ? &(struct error){""} : err) ||
                   program->runs_as_is
             : error_set(
                   err,
                   "cannot find the program '%s'; give it and its arguments as "
                   "separate words, or use: -- sh -c 'COMMAND'",
                   command->items[0]);
    program->sets_preload = sets_preload(program);
    program->is_on_musl = strstr(found.loader.text, "ld-musl") != NULL;
    program->is_shell = found.is_shell;
    return ok;
}
