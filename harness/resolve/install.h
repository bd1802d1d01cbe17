/* Where the driver's companions are. They are found from its own path, so a
 * build folder, an installation and a bundle can each be moved whole. */
#ifndef GCBENCH_RESOLVE_INSTALL_H
#define GCBENCH_RESOLVE_INSTALL_H

#include "harness/base/text.h"

/* The path of a helper program, whether or not it exists. The caller frees
 * this and every other string returned here. */
char *install_helper(const char *name);

/* The path that `name` would have in the driver's own folder. */
char *install_beside(const char *name);

/* A bundle's folder of libraries, which holds ld.so; NULL outside a bundle. */
char *install_bundled_libraries(void);

/* Where a file that the user named is: on a board, that is its copy. `pairs`
 * holds each name and then its copy, and must outlast every lookup. */
void install_map_files(const struct words *pairs);
char *install_user_file(const char *path);

/* Whether the driver itself runs under qemu-user. */
bool install_is_emulated(void);

/* `path`, absolute, in a form that the loader can take in a list: it splits
 * at spaces and colons. The form lasts as long as the driver does. */
char *install_loadable(const char *path);

#endif
