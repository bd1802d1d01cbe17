#include "harness/resolve/find.h"

#include <elf.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/fingerprint.h"
#include "harness/resolve/acceptance.h"
#include "harness/resolve/environment.h"
#include "harness/resolve/foreign.h"
#include "harness/resolve/install.h"
#include "harness/resolve/probe.h"
#include "harness/resolve/runtime.h"

static bool find_worker(struct allocator *allocator, bool sampled,
                        struct error *err)
{
    const struct spec *spec = &allocator->spec;
    const char *ending = sampled ? "-sample" : "";
    char *name, *plain;
    if (spec->worker) {
        name = text_format("%s%s", spec->worker, ending);
        plain = install_user_file(name);
    } else {
        name = text_format("worker-%s%s", spec->known->backend->name, ending);
        plain = install_helper(name);
    }
    allocator->worker =
        text_format("%s%s", strchr(plain, '/') ? "" : "./", plain);
    /* Another toolchain's worker brings its own libc. */
    if (!spec->worker && !spec->known->backend->brings_libc)
        allocator->bundled = install_bundled_libraries();
    free(name);
    free(plain);
    if (access(allocator->worker, X_OK) == 0)
        return true;
    if (spec->worker)
        return error_errno(err, "cannot run the worker %s", allocator->worker);
    return error_set(err, "its worker, %s, is missing; %s", allocator->worker,
                     spec->known->remedy ? spec->known->remedy : "run make");
}

static bool check_elf(const char *path, struct error *err)
{
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return error_set(err, "%s is not a file; give the path of a .so", path);
    FILE *file = fopen(path, "re");
    if (!file)
        return error_errno(err, "cannot read the library %s", path);
    char magic[SELFMAG] = "";
    bool is_elf = fread(magic, SELFMAG, 1, file) == 1 &&
                  memcmp(magic, ELFMAG, SELFMAG) == 0;
    fclose(file);
    return is_elf || error_set(err,
                               "%s is not a shared library (no ELF header); "
                               "give the path of a real .so",
                               path);
}

/* A forwarder needs all of the calls, of which this is the rarest. */
static void find_forwarder(struct allocator *allocator,
                           const struct run_settings *settings)
{
    char *path =
        install_helper(brief_format("forwarder-%s.so", allocator->prefix).text);
    if (*allocator->prefix && access(path, R_OK) == 0 && !settings->is_hooked &&
        allocator->record.library &&
        file_holds_text(allocator->record.library,
                        brief_format("%spvalloc", allocator->prefix).text))
        allocator->forwarder = install_loadable(path);
    free(path);
}

/* Tries the plain names, and then the prefixes that the library might use. */
static bool try_library(struct allocator *allocator, const char *library,
                        const struct run_settings *settings, struct error *err)
{
    const struct spec *spec = &allocator->spec;
    free(allocator->preload);
    allocator->preload = install_loadable(library);
    struct error cause;
    if (probe_library(allocator, spec->prefix ? spec->prefix : "", settings,
                      &cause))
        return true;
    for (size_t i = 0; !spec->prefix && catalog[i]; i++) {
        const struct known_allocator *known = catalog[i];
        bool may_be_it =
            known == spec->known || spec->known == &allocator_by_path;
        struct error less_telling;
        if (known->prefix && may_be_it &&
            probe_library(allocator, known->prefix, settings, &less_telling))
            return true;
    }
    return error_set(err, "%s", cause.text);
}

static bool try_named_library(struct allocator *allocator,
                              const struct run_settings *settings,
                              struct error *err)
{
    char *named = install_user_file(allocator->spec.library);
    char *path =
        check_elf(named, err) ? memory_checked(realpath(named, NULL)) : NULL;
    bool ok = path && try_library(allocator, path, settings, err);
    free(named);
    free(path);
    return ok;
}

/* In the loader's words, or else the worker's. */
static bool is_absence(const struct error *err)
{
    return strstr(err->text, "cannot open shared object file") ||
           strstr(err->text, "could not be loaded");
}

static bool search_library(struct allocator *allocator,
                           const struct run_settings *settings,
                           struct error *err)
{
    const struct known_allocator *known = allocator->spec.known;
    bool found = false;
    struct error absent = {""}, telling = {""};
    for (size_t i = 0;
         !found && i < COUNT_OF(known->libraries) && known->libraries[i]; i++) {
        const char *pattern = known->libraries[i];
        glob_t matches = {0};
        if (*pattern != '/')
            found = try_library(allocator, pattern, settings, &absent);
        else if (glob(pattern, 0, NULL, &matches) == 0)
            found =
                try_library(allocator, matches.gl_pathv[matches.gl_pathc - 1],
                            settings, &absent);
        globfree(&matches);
        if (!found && *absent.text && !is_absence(&absent))
            telling = absent;
    }
    if (!found && *telling.text)
        return error_set(err, "%s", telling.text);
    return found || error_set(err,
                              "not found; install the package %s, or name a "
                              "build of it with %s:lib=PATH",
                              known->package, known->name);
}

static bool find_library(struct allocator *allocator,
                         const struct run_settings *settings, struct error *err)
{
    if (allocator->spec.library)
        return try_named_library(allocator, settings, err);
    if (allocator->spec.known->libraries[0])
        return search_library(allocator, settings, err);
    return probe_library(allocator, "", settings, err);
}

/* No worker can load a library that is built for the program's other libc, so
 * only the program itself will prove it. */
static bool take_on_trust(struct allocator *allocator, struct error *err)
{
    const struct spec *spec = &allocator->spec;
    allocator->prefix = text_copy("");
    if (spec->known->is_libc && !spec->library && spec->settings.count > 0)
        return error_set(err, "musl's malloc has no settings; drop them");
    if (spec->settings.count > 0)
        words_add(&allocator->doubts,
                  "its settings could not be checked in a musl program");
    if (!spec->library) {
        text_replace(&allocator->preload, spec->known->libraries[0]);
        return true;
    }
    char *named = install_user_file(spec->library);
    bool ok = check_elf(named, err);
    if (ok) {
        allocator->record.library = memory_checked(realpath(named, NULL));
        allocator->preload = install_loadable(allocator->record.library);
    }
    free(named);
    return ok;
}

static bool find(struct allocator *allocator,
                 const struct run_settings *settings, struct error *err)
{
    if (allocator->spec.command)
        return foreign_bind(allocator, settings, err);
    if (allocator->spec.known->backend->runtime)
        return runtime_bind(allocator, settings, err);
    if (!find_worker(allocator, settings->mode == MODE_SAMPLE, err) ||
        !find_library(allocator, settings, err))
        return false;
    find_forwarder(allocator, settings);
    return true;
}

static bool bind(struct allocator *allocator, bool is_for_musl,
                 const struct run_settings *settings, struct error *err)
{
    if (is_for_musl)
        return take_on_trust(allocator, err) &&
               environment_add_spec(&allocator->env, &allocator->spec, "", err);
    return find(allocator, settings, err) &&
           environment_add_spec(&allocator->env, &allocator->spec,
                                allocator->prefix, err) &&
           acceptance_check(allocator, settings, err);
}

struct allocator *allocator_find(const char *text, bool is_for_musl,
                                 const struct run_settings *settings,
                                 struct error *err)
{
    struct allocator *allocator = memory_new(1, sizeof *allocator);
    const struct spec *spec = &allocator->spec;
    if (!spec_parse(&allocator->spec, text, err) ||
        !(bind(allocator, is_for_musl, settings, err) ||
          error_prefix(err, "%s: ", spec->public_text))) {
        allocator_free(allocator);
        return NULL;
    }
    struct allocator_record *record = &allocator->record;
    record->label = text_copy(spec->label);
    record->name = text_copy(spec->known == &allocator_by_path
                                 ? text_file_name(spec->library)
                                 : spec->known->name);
    record->spec = text_copy(spec->public_text);
    record->settings = json_incref(spec->given);
    return allocator;
}
