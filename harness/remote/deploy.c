#include "harness/remote/deploy.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/random.h"
#include "harness/base/units.h"
#include "harness/resolve/install.h"

static void on_survey_line(void *context, char *line)
{
    struct deployment *board = context;
    if (text_starts_with(line, "@folder ") && !board->folder)
        board->folder = text_copy(line + strlen("@folder "));
    else if (text_starts_with(line, "@arch ") && !board->architecture)
        board->architecture = text_copy(text_trim(line + strlen("@arch ")));
    else if (text_starts_with(line, "@has "))
        words_add(&board->present, "%s=", line + strlen("@has "));
    else if (*line)
        fprintf(stderr, "%s\n", line);
}

bool deploy_connect(struct deployment *board, const char *target,
                    const char *folder, struct error *err)
{
    *board = (struct deployment){0};
    if (!transport_init(&board->transport, target, err))
        return false;
    /* Not /tmp, which on a board is often memory that the run needs. */
    char *quoted = folder ? text_shell_quote(folder)
                          : text_copy(board->transport.is_adb
                                          ? "/data/local/tmp/gcbench"
                                          : "\"$HOME/.cache/gcbench\"");
    char *script = text_format(
        "mkdir -p %s && cd %s && echo \"@folder $PWD\" && "
        "echo \"@arch $(uname -m 2>/dev/null || getprop ro.product.cpu.abi)\" "
        "&& for f in *; do echo \"@has $f\"; done",
        quoted, quoted);
    int status =
        transport_run(&board->transport, script, false, on_survey_line, board);
    free(quoted);
    free(script);
    if (status == TRANSPORT_LOST)
        return error_set(
            err, "cannot reach %s; %s", target,
            board->transport.is_adb
                ? "check that `adb devices` lists it as a device, and choose "
                  "among several with --target=adb:SERIAL"
                : "check that ssh alone can log in to it");
    return (status == 0 && board->folder && board->architecture) ||
           error_set(err, "cannot make a folder on the board; choose one with "
                          "--target-dir");
}

void deploy_release(struct deployment *board)
{
    words_free(&board->transport.command);
    words_free(&board->present);
    free(board->folder);
    free(board->architecture);
}

static bool hash_file(const char *path, uint64_t *hash, struct error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_errno(err, "cannot read %s", path);
    *hash = 0;
    for (const char *at = text_file_name(path); *at; at++)
        *hash = hash_add(*hash, (unsigned char)*at);
    for (uint64_t word = 0, got; (got = fread(&word, 1, sizeof word, file)) > 0;
         word = 0)
        *hash = hash_add(*hash + got, word);
    bool ok = !ferror(file) || error_errno(err, "cannot read %s", path);
    fclose(file);
    return ok;
}

static char *deploy(struct deployment *board, const char *path, bool is_bundle,
                    struct error *err)
{
    uint64_t hash = 0;
    if (!hash_file(path, &hash, err))
        return NULL;
    struct brief name =
        brief_format("%s-%016" PRIx64, is_bundle ? "bundle" : "file", hash);
    char *folder = text_format("%s/%s", board->folder, name.text);
    if (!words_value(&board->present, name.text) &&
        !(is_bundle ? transport_send_bundle : transport_send_file)(
            &board->transport, path, folder, err)) {
        free(folder);
        return NULL;
    }
    words_add(&board->present, "%s=", name.text);
    return folder;
}

static const char *bundle_architecture(const char *machine)
{
    if (text_equal(machine, "aarch64") || text_starts_with(machine, "arm64"))
        return "arm64";
    if (text_starts_with(machine, "armv7") ||
        text_starts_with(machine, "armv8") ||
        text_equal(machine, "armeabi-v7a"))
        return "armhf";
    return text_equal(machine, "x86_64") ? "amd64" : NULL;
}

char *deploy_bundle(struct deployment *board, const char *bundle,
                    struct error *err)
{
    if (bundle)
        return deploy(board, bundle, true, err);
    const char *architecture = bundle_architecture(board->architecture);
    if (!architecture) {
        error_set(err,
                  "no bundle can be made for %s; build gcbench with the "
                  "board's own toolchain, and run it there",
                  board->architecture);
        return NULL;
    }
    struct brief name =
        brief_format("gcbench-" GCBENCH_VERSION "-%s.tar.gz", architecture);
    char *beside = install_beside(name.text), *folder = NULL;
    const char *found = access(beside, R_OK) == 0      ? beside
                        : access(name.text, R_OK) == 0 ? name.text
                                                       : NULL;
    if (found)
        folder = deploy(board, found, true, err);
    else
        error_set(
            err,
            "%s is neither beside gcbench nor in this folder; in the source "
            "folder, run `make bundle ARCH=%s`, or name one with --bundle=FILE",
            name.text, architecture);
    free(beside);
    return folder;
}

char *deploy_file(struct deployment *board, const char *path, struct error *err)
{
    char *copy = deploy(board, path, false, err);
    if (copy)
        text_append(&copy, "/", "%s", text_file_name(path));
    return copy;
}
