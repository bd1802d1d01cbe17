/* A shell on a board, through the user's own ssh or adb. An old adb reports no
 * exit status, ends lines with CRLF and mixes in standard error, so a script's
 * status travels as a line of its output: "@exit N". */
#ifndef GCBENCH_REMOTE_TRANSPORT_H
#define GCBENCH_REMOTE_TRANSPORT_H

#include "harness/base/error.h"
#include "harness/base/text.h"

struct transport {
    struct words command; /* Up to, but not including, adb's "shell". */
    bool is_adb;
};

/* From "ssh:DESTINATION" or "adb[:SERIAL]". The caller frees `command`. */
bool transport_init(struct transport *transport, const char *target,
                    struct error *err);

enum { TRANSPORT_LOST = -1 };

/* While a run lasts, the host sends a newline now and then. This asks the
 * board to stop in good order, as does silence, or the end of input. */
#define TRANSPORT_STOP "q\n"
#define TRANSPORT_SILENCE_NS (30 * SECOND_NS)

/* Runs `script`, giving each line of its output to `on_line`, and returns its
 * exit status or TRANSPORT_LOST. With `steered`, Ctrl-C sends TRANSPORT_STOP
 * and waits for the script's last words. */
int transport_run(const struct transport *transport, const char *script,
                  bool steered, void (*on_line)(void *context, char *line),
                  void *context);

/* Each makes `folder` on the board, whole or not at all. It holds one file
 * under its own name, or the contents of a bundle. */
bool transport_send_file(const struct transport *transport, const char *path,
                         const char *folder, struct error *err);
bool transport_send_bundle(const struct transport *transport, const char *path,
                           const char *folder, struct error *err);

#endif
