#include "harness/base/sysfile.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool sysfile_read(const char *path, char *text, size_t capacity)
{
    text[0] = '\0';
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    size_t used = 0;
    ssize_t got = 0;
    while (used + 1 < capacity &&
           (got = read(fd, text + used, capacity - used - 1)) > 0)
        used += (size_t)got;
    close(fd);
    if (used > 0 && text[used - 1] == '\n')
        used--;
    text[used] = '\0';
    return got >= 0 && used > 0;
}

static int64_t leading_number(const char *text)
{
    char *end;
    int64_t number = strtoll(text, &end, 10);
    if (end == text || number < 0)
        return UNKNOWN;
    return strncmp(end, " kB", 3) == 0 ? number * 1024 : number;
}

int64_t sysfile_number(const char *path)
{
    char text[64];
    return sysfile_read(path, text, sizeof text) ? leading_number(text)
                                                 : UNKNOWN;
}

int64_t sysfile_field_in(const char *text, const char *key)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (strncmp(line, key, strlen(key)) == 0)
            return leading_number(line + strlen(key));
    }
    return UNKNOWN;
}

/* A status file lists its user's groups first, and so can be of any length. */
void sysfile_fields(const char *path, const char *const *keys, int64_t *values,
                    size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = UNKNOWN;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char piece[4096], line[128];
    size_t length = 0;
    for (ssize_t got; fd >= 0 && (got = read(fd, piece, sizeof piece)) > 0;) {
        for (const char *at = piece; at < piece + got; at++) {
            if (*at != '\n' && length + 1 < sizeof line)
                line[length++] = *at;
            line[length] = '\0';
            for (size_t i = 0;
                 i < count && (*at == '\n' || at + 1 == piece + got); i++)
                if (*line == *keys[i] &&
                    strncmp(line, keys[i], strlen(keys[i])) == 0)
                    values[i] = leading_number(line + strlen(keys[i]));
            length = *at == '\n' ? 0 : length;
        }
    }
    if (fd >= 0)
        close(fd);
}

int64_t sysfile_field(const char *path, const char *key)
{
    int64_t value;
    sysfile_fields(path, &key, &value, 1);
    return value;
}

struct schedstat sysfile_schedstat(const char *path)
{
    char text[96];
    sysfile_read(path, text, sizeof text);
    char *at = text;
    int64_t running_ns = strtoll(at, &at, 10);
    int64_t waiting_ns = strtoll(at, &at, 10);
    /* A kernel that keeps no such figures writes zeros. */
    bool has_ever_run = strtoll(at, &at, 10) > 0;
    if (!has_ever_run)
        return (struct schedstat){UNKNOWN, UNKNOWN};
    return (struct schedstat){running_ns, waiting_ns};
}

int64_t sysfile_resident_bytes(const char *status_path, const char *key)
{
    int64_t bytes[2];
    sysfile_fields(status_path, (const char *[]){key, "HugetlbPages:"}, bytes,
                   2);
    return bytes[0] == UNKNOWN ? UNKNOWN : bytes[0] + GREATER(bytes[1], 0);
}
