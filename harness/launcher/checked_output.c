#include "harness/launcher/checked_output.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/fingerprint.h"
#include "harness/base/random.h"
#include "harness/base/record.h"

void checked_output_divert(const struct job *job)
{
    if (job->checked_output)
        dup2(fileno(job->checked_output), STDOUT_FILENO);
}

/* Whether a fork's own place is named at `at`, and is no part of a number. */
static bool names(const char *line, const char *at, const char *place)
{
    size_t length = strlen(place);
    return length > 0 && *at == *place && strncmp(at, place, length) == 0 &&
           (!isdigit((unsigned char)*place) ||
            (!isdigit((unsigned char)at[length]) &&
             (at == line || !isdigit((unsigned char)at[-1]))));
}

/* Of the output without the places, which differ from fork to fork. */
static uint64_t digest_without(FILE *output, const char *folder,
                               const char *port)
{
    uint64_t digest = 0;
    char *line = NULL;
    size_t capacity = 0;
    rewind(output);
    for (ssize_t bytes; (bytes = getline(&line, &capacity, output)) > 0;) {
        const char *from = line;
        for (const char *at = line; at < line + bytes; at++) {
            const char *place = names(line, at, folder) ? folder
                                : names(line, at, port) ? port
                                                        : NULL;
            if (!place)
                continue;
            digest = hash_add(digest_add(digest, from, (size_t)(at - from)), 1);
            from = at + strlen(place);
            at = from - 1;
        }
        digest = digest_add(digest, from, (size_t)(line + bytes - from));
    }
    free(line);
    return digest;
}

/* A number may be the port by chance, so then either of two digests will do. */
static struct brief digest_of_output(const struct job *job, const char *path)
{
    FILE *output = job->names_places ? fopen(path, "re") : NULL;
    if (!output)
        return digest_of_file(path);
    const char *folder = job->folder ? job->folder : "";
    struct brief digest = digest_show(digest_without(output, folder, ""));
    char port[16];
    snprintf(port, sizeof port, "%u", job->port);
    if (job->port)
        snprintf(digest.text + strlen(digest.text), sizeof digest.text / 2,
                 "/%.40s",
                 digest_show(digest_without(output, folder, port)).text);
    fclose(output);
    return digest;
}

void checked_output_send(const struct job *job)
{
    static struct brief first;
    if (!job->checked_output)
        return;
    int fd = fileno(job->checked_output);
    struct brief path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    struct brief digest = digest_of_output(job, path.text);
    if (ftruncate(fd, 0) != 0 || lseek(fd, 0, SEEK_SET) != 0 || !*digest.text)
        record_add(
            "fail\tstatus=invalid\tmessage=its output could not be read back");
    if (!*first.text) {
        first = digest;
        record_add("fork\tchecksum=%s", digest.text);
    } else if (!job->load && strcmp(first.text, digest.text) != 0) {
        record_add("fail\tstatus=invalid\tmessage=its output differs from one "
                   "run to the next");
    }
}
