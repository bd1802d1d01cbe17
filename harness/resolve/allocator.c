#include "harness/resolve/allocator.h"

#include <elf.h>
#include <glob.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/process/interrupt.h"
#include "harness/program/command.h"
#include "harness/resolve/environment.h"
#include "harness/resolve/install.h"
#include "harness/resolve/probe.h"

struct brief allocator_remedy(const struct known_allocator *known)
{
    return known->package
               ? brief_format("install the package %s", known->package)
               : brief_format("%s", known->remedy);
}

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

static bool search_library(struct allocator *allocator,
                           const struct run_settings *settings,
                           struct error *err)
{
    const struct known_allocator *known = allocator->spec.known;
    bool found = false;
    struct error absent;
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
    }
    return found ||
           error_set(err,
                     "not found; %s, or name a build of it with %s:lib=PATH",
                     allocator_remedy(known).text, known->name);
}

static bool bind(struct allocator *allocator,
                 const struct run_settings *settings, struct error *err)
{
    const struct spec *spec = &allocator->spec;
    if (settings->mallocs_only && spec->known->backend->collects)
        return error_set(err, "a trace has no pointers between its blocks, so "
                              "it cannot judge a collector; leave it out");
    if (!find_worker(allocator, settings->mode == MODE_SAMPLE, err))
        return false;
    bool bound = spec->library ? try_named_library(allocator, settings, err)
                 : spec->known->libraries[0]
                     ? search_library(allocator, settings, err)
                     : probe_library(allocator, "", settings, err);
    return bound &&
           environment_add_spec(&allocator->env, spec, allocator->prefix,
                                err) &&
           probe_settings(allocator, settings, err) &&
           (!settings->command || (command_check_spec(allocator, err) &&
                                   probe_command(allocator, settings, err)));
}

struct allocator *allocator_open(const char *text,
                                 const struct run_settings *settings,
                                 struct error *err)
{
    struct allocator *allocator = memory_new(1, sizeof *allocator);
    const struct spec *spec = &allocator->spec;
    if (!spec_parse(&allocator->spec, text, err) ||
        !(bind(allocator, settings, err) || error_prefix(err, "%s: ", text))) {
        allocator_free(allocator);
        return NULL;
    }
    struct allocator_record *record = &allocator->record;
    record->label = text_copy(spec->label);
    record->name = text_copy(spec->known == &allocator_by_path
                                 ? text_file_name(spec->library)
                                 : spec->known->name);
    record->spec = text_copy(text);
    if (allocator->bundled && !settings->command && spec->known->is_libc &&
        !spec->library) {
        record->effective =
            record->effective ? record->effective : json_object();
        json_object_set_new(record->effective, "libc", json_string("bundled"));
    }
    record->settings = json_incref(spec->given);
    return allocator;
}

void allocator_free(struct allocator *allocator)
{
    if (!allocator)
        return;
    spec_release(&allocator->spec);
    free(allocator->worker);
    free(allocator->bundled);
    free(allocator->preload);
    free(allocator->prefix);
    free(allocator->family);
    words_free(&allocator->env);
    shape_release(&allocator_shape, &allocator->record);
    free(allocator);
}

static bool has_label(const struct allocators *list, const char *label)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i]->spec.label, label) == 0)
            return true;
    return false;
}

static bool open_installed(struct allocators *list,
                           const struct run_settings *settings,
                           bool with_reference, struct error *err)
{
    for (size_t i = 0; catalog[i]; i++) {
        const struct known_allocator *known = catalog[i];
        const struct backend *backend = known->backend;
        bool is_malloc = !backend->is_reference && !backend->collects;
        if ((!with_reference && backend->is_reference) ||
            (!is_malloc && (settings->command || settings->mallocs_only)) ||
            has_label(list, known->name))
            continue;
        struct error absent;
        struct allocator *allocator =
            allocator_open(known->name, settings, &absent);
        if (allocator)
            *APPEND(list->items, list->count) = allocator;
        /* The system's malloc is never absent, so then workers cannot run. */
        else if (known->is_libc || interrupt_signal())
            return error_set(err, "%s", absent.text);
    }
    return true;
}

bool allocators_open(struct allocators *list, const struct words *specs,
                     const struct run_settings *settings, bool with_reference,
                     struct error *err)
{
    for (size_t i = 0; i < specs->count; i++) {
        if (strcasecmp(specs->items[i], "all") == 0) {
            if (!open_installed(list, settings, with_reference, err))
                return false;
            continue;
        }
        struct allocator *allocator =
            allocator_open(specs->items[i], settings, err);
        if (!allocator)
            return false;
        bool taken = has_label(list, allocator->spec.label);
        *APPEND(list->items, list->count) = allocator;
        if (taken)
            return error_set(err,
                             "two allocators are labelled '%s'; tell them "
                             "apart with :as=LABEL",
                             allocator->spec.label);
    }
    return true;
}

void allocators_release(struct allocators *list)
{
    for (size_t i = 0; i < list->count; i++)
        allocator_free(list->items[i]);
    free(list->items);
    *list = (struct allocators){0};
}
