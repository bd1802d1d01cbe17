#include "harness/base/fingerprint.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"

struct stamp stamp_of(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return (struct stamp){false};
    if (!S_ISREG(info.st_mode))
        return (struct stamp){true};
    return (struct stamp){true, info.st_dev, info.st_ino, info.st_size,
                          info.st_mtim};
}

bool stamp_equal(struct stamp a, struct stamp b)
{
    return a.exists == b.exists && a.device == b.device && a.inode == b.inode &&
           a.bytes == b.bytes && a.modified.tv_sec == b.modified.tv_sec &&
           a.modified.tv_nsec == b.modified.tv_nsec;
}

uint64_t digest_add(uint64_t digest, const void *data, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + at, LESSER(sizeof word, bytes - at));
        digest = hash_add(digest, word);
    }
    return digest;
}

struct brief digest_show(uint64_t digest)
{
    struct brief shown;
    snprintf(shown.text, sizeof shown.text, "%08x", (unsigned)(digest >> 32));
    return shown;
}

bool digests_agree(const char *a, const char *b)
{
    const char *second = a ? strchr(a, '/') : NULL,
               *other = b ? strchr(b, '/') : NULL;
    if (!second || !other)
        return a && b ? strcmp(a, b) == 0 : a == b;
    return strcmp(second, other) == 0 ||
           strncmp(a, b, (size_t)(second - a) + 1) == 0;
}

struct brief digest_of_file(const char *path)
{
    enum { CHUNK_BYTES = 1 << 16 };
    struct stamp stamp = stamp_of(path);
    FILE *file = stamp.inode ? fopen(path, "re") : NULL;
    if (!file)
        return (struct brief){""};
    char *chunk = memory_new(CHUNK_BYTES, 1);
    uint64_t digest = hash_add(0, (uint64_t)stamp.bytes);
    size_t got;
    for (uint64_t done = 0;
         done < GIB && (got = fread(chunk, 1, CHUNK_BYTES, file)) > 0;
         done += got)
        digest = digest_add(digest, chunk, got);
    free(chunk);
    fclose(file);
    return digest_show(digest);
}

bool file_holds_text(const char *path, const char *text)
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
