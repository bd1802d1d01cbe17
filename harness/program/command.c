#include "harness/program/command.h"

#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/resolve/environment.h"
#include "harness/resolve/install.h"

const struct workload workload_command = {
    .name = "exec",
    .revision = 1,
    .params = (const struct param[]){{0}},
    .iterations = 1,
};

static char *find_program(const char *name)
{
    struct words folders = {0};
    const char *search = getenv("PATH");
    words_split(&folders,
                strchr(name, '/') ? ""
                : search          ? search
                                  : "/usr/bin:/bin",
                ":");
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

/* Only a program that the dynamic loader starts can be preloaded into. */
static bool is_static(FILE *file)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (fread(&header, sizeof header, 1, file) != 1 ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phentsize != sizeof segment ||
        fseeko(file, (off_t)header.e_phoff, SEEK_SET) != 0)
        return false;
    for (int i = 0;
         i < header.e_phnum && fread(&segment, sizeof segment, 1, file) == 1;
         i++)
        if (segment.p_type == PT_INTERP)
            return false;
    return true;
}

static bool check_program(const char *path, int scripts_left, struct error *err)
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
        !is_static(file) || error_set(err,
                                      "%s is a static program, so its malloc "
                                      "cannot be replaced; link it dynamically",
                                      path);
    char line[256];
    rewind(file);
    if (ok && scripts_left > 0 && fgets(line, sizeof line, file) &&
        text_starts_with(line, "#!")) {
        char *interpreter = text_trim(line + 2);
        interpreter[strcspn(interpreter, " \t")] = '\0';
        ok = check_program(interpreter, scripts_left - 1, err);
    }
    fclose(file);
    return ok;
}

bool command_check(const struct words *command, const char *input,
                   struct error *err)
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
    char *path = find_program(command->items[0]);
    bool ok =
        path ? check_program(path, MOST_NESTED_SCRIPTS, err)
             : error_set(
                   err,
                   "cannot find the program '%s'; give it and its arguments as "
                   "separate words, or use: -- sh -c 'COMMAND'",
                   command->items[0]);
    free(path);
    return ok;
}

bool command_check_spec(const struct allocator *allocator, struct error *err)
{
    const struct spec *spec = &allocator->spec;
    const struct backend *backend = spec->known->backend;
    if (spec->worker || !backend->serves_programs)
        return error_set(err, "it lives in a worker of gcbench's own, and "
                              "cannot serve another program");
    if (*allocator->prefix)
        return error_set(
            err,
            "this library defines only %smalloc, and cannot replace malloc in "
            "another program; use a build that overrides it",
            allocator->prefix);
    if (spec->heap_multiple > 0)
        return error_set(
            err, "a program's live data is unknown, so give heap= as a size");
    return !backend->program || backend->program->check(&spec->settings, err);
}

static void add_variables(struct words *argv, const struct allocator *allocator)
{
    const struct backend *backend = allocator->spec.known->backend;
    char *helper = install_helper("witness.so"),
         *witness = install_loadable(helper);
    char *library = allocator->preload
                        ? install_loadable(allocator->record.library
                                               ? allocator->record.library
                                               : allocator->preload)
                        : NULL;
    words_add(argv, "LD_PRELOAD=%s%s%s", witness, library ? ":" : "",
              library ? library : "");
    if (backend->program) {
        words_add(argv, "GCBENCH_EXPECT=%s", backend->name);
        backend->program->add_variables(argv, &allocator->spec.settings);
    } else {
        words_add(argv, "GCBENCH_EXPECT=%s", library ? library : "libc");
    }
    words_add_all(argv, &allocator->env);
    free(helper);
    free(witness);
    free(library);
}

void command_launch(struct launch *launch, const struct allocator *allocator,
                    const struct run_settings *settings,
                    const struct benchmark *benchmark)
{
    *launch = (struct launch){0};
    environment_inherit(&launch->env, true);
    char *launcher = install_helper("launcher");
    words_add_all(&launch->argv, &settings->wrapper);
    words_add(&launch->argv, "%s", launcher);
    words_add(&launch->argv, "%" PRIu64, benchmark ? benchmark->warmup : 0);
    words_add(&launch->argv, "%" PRIu64, benchmark ? benchmark->iterations : 1);
    add_variables(&launch->argv, allocator);
    if (!benchmark)
        words_add(&launch->argv, "GCBENCH_PROBE=1");
    words_add(&launch->argv, "--");
    words_add_all(&launch->argv, settings->command);
    free(launcher);
}
