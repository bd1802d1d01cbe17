#include "harness/program/check.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Only a program that a dynamic loader starts can be preloaded into. Gives that
 * loader's path, "" for a static program, and false for what is no ELF file of
 * ours. */
static bool read_loader(FILE *file, struct brief *loader)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (fread(&header, sizeof header, 1, file) != 1 ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phentsize != sizeof segment ||
        fseeko(file, (off_t)header.e_phoff, SEEK_SET) != 0)
        return false;
    *loader = (struct brief){""};
    for (int i = 0;
         i < header.e_phnum && fread(&segment, sizeof segment, 1, file) == 1;
         i++) {
        if (segment.p_type != PT_INTERP)
            continue;
        /* Its end says most, if the whole is too long. */
        size_t bytes =
            LESSER((size_t)segment.p_filesz, sizeof loader->text - 1);
        return fseeko(file,
                      (off_t)(segment.p_offset + segment.p_filesz - bytes),
                      SEEK_SET) == 0 &&
               fread(loader->text, bytes, 1, file) == 1;
    }
    return true;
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

static bool check_program(const char *path, int scripts_left,
                          struct brief *loader, struct error *err)
{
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
    bool ok =
        !read_loader(file, loader) || check_loader(path, loader->text, err);
    char line[256];
    rewind(file);
    if (ok && scripts_left > 0 && fgets(line, sizeof line, file) &&
        text_starts_with(line, "#!")) {
        char *interpreter = text_trim(line + 2);
        interpreter[strcspn(interpreter, " \t")] = '\0';
        ok = check_program(interpreter, scripts_left - 1, loader, err);
    }
    fclose(file);
    return ok;
}

bool program_check(const struct words *command, const char *input,
                   bool *is_on_musl, struct error *err)
{
    enum { MOST_NESTED_SCRIPTS = 4 };
    struct stat info;
    if (input && (access(input, R_OK) != 0 || stat(input, &info) != 0))
        return error_errno(err, "--input: cannot read %s", input);
    if (input && (S_ISDIR(info.st_mode) || S_ISFIFO(info.st_mode) ||
                  S_ISSOCK(info.st_mode)))
        return error_set(err,
                         "--input: %s cannot be read again for every fork; "
                         "save it to a file",
                         input);
    struct brief loader = {""};
    char *path = program_find(command->items[0]);
    bool ok =
        path ? check_program(path, MOST_NESTED_SCRIPTS, &loader, err)
             : error_set(
                   err,
                   "cannot find the program '%s'; give it and its arguments as "
                   "separate words, or use: -- sh -c 'COMMAND'",
                   command->items[0]);
    free(path);
    *is_on_musl = strstr(loader.text, "ld-musl") != NULL;
    return ok;
}

bool program_holds_text(const char *path, const char *text)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    off_t bytes = lseek(fd, 0, SEEK_END);
    const char *content =
        mmap(NULL, (size_t)bytes, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (content == MAP_FAILED)
        return false;
    /* With its terminator, so that a script that only sets it does not count.
     */
    bool holds = memmem(content, (size_t)bytes, text, strlen(text) + 1) != NULL;
    munmap((void *)content, (size_t)bytes);
    return holds;
}
