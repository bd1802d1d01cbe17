/* Puts a bundle, and the files that a run names, on a board. Each lies in a
 * folder named for its contents, so it is copied once and never stale. */
#ifndef GCBENCH_REMOTE_DEPLOY_H
#define GCBENCH_REMOTE_DEPLOY_H

#include "harness/remote/transport.h"

struct deployment {
    struct transport transport;
    char *folder, *architecture; /* The board's, as it reported them. */
    struct words present;        /* What that folder holds already. */
};

/* `folder` may be NULL. The caller releases `board` even after a failure. */
bool deploy_connect(struct deployment *board, const char *target,
                    const char *folder, struct error *err);
void deploy_release(struct deployment *board);

/* Each returns a path on the board for the caller to free, or NULL: that of
 * the bundle's folder, or of the file. `bundle` may be NULL, to look for one.
 */
char *deploy_bundle(struct deployment *board, const char *bundle,
                    struct error *err);
char *deploy_file(struct deployment *board, const char *path,
                  struct error *err);

#endif
