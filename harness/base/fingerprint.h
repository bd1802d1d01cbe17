/* Tells whether a file is still the one that it was. */
#ifndef GCBENCH_BASE_FINGERPRINT_H
#define GCBENCH_BASE_FINGERPRINT_H

#include <sys/stat.h>

#include "harness/base/units.h"

/* Cheap enough to take around every fork. */
struct stamp {
    bool exists;
    dev_t device;
    ino_t inode;
    off_t bytes;
    struct timespec modified;
};

struct stamp stamp_of(const char *path);
bool stamp_equal(struct stamp a, struct stamp b);

/* Folds bytes into a digest that starts at 0. Only the last piece may have a
 * length that is no multiple of 8. It finds accidents, not forgeries. */
uint64_t digest_add(uint64_t digest, const void *data, size_t bytes);

struct brief digest_show(uint64_t digest);

/* Each may be NULL, or two with a slash between, of which one must agree. */
bool digests_agree(const char *a, const char *b);

/* Of a regular file's size and first GiB; "" if it is none, or cannot be read.
 */
struct brief digest_of_file(const char *path);

/* Whether a file's bytes include `text`, and the NUL after it. */
bool file_holds_text(const char *path, const char *text);

#endif
