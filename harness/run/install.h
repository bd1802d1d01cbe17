/* Where the driver's companions are. They are found from its own path, so a
 * build folder, an installation and a bundle can each be moved whole. */
#ifndef GCBENCH_RUN_INSTALL_H
#define GCBENCH_RUN_INSTALL_H

#include "harness/base/text.h"

/* The path of a helper program, whether or not it exists. The caller frees
 * this and every other string returned here. */
char *install_helper(const char *name);

/* `path`, absolute, in a form that the loader can take in a list: it splits
 * at spaces and colons. The form lasts as long as the driver does. */
char *install_loadable(const char *path);

#endif
