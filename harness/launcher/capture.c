#include "harness/launcher/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/pages.h"

enum { CAPACITY_BYTES = 1 << 20, TAIL_BYTES = 400 };

struct capture capture_open(const struct job *job, struct scores *scores)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        record_fail("crashed", "cannot make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    struct capture capture = {ends[0], ends[1], job->shows_output, scores,
                              pages_map(CAPACITY_BYTES + 1)};
    /* A program's peak starts from the size of the process that forked it. */
    madvise(capture.text, CAPACITY_BYTES + 1, MADV_DONTFORK);
    return capture;
}

/* Scans the whole lines, and keeps the last few for a match that spans them. */
static void make_room(struct capture *capture)
{
    char *last_newline = memrchr(capture->text, '\n', capture->bytes);
    if (capture->scores && last_newline) {
        *last_newline = '\0';
        scores_scan(capture->scores, capture->text);
        *last_newline = '\n';
    }
    const char *kept = capture->text + CAPACITY_BYTES - CAPACITY_BYTES / 16;
    const char *newline = strchr(kept, '\n');
    if (newline)
        kept = newline + 1;
    capture->bytes -= (size_t)(kept - capture->text);
    memmove(capture->text, kept, capture->bytes + 1);
}

bool capture_read(struct capture *capture)
{
    if (capture->bytes == CAPACITY_BYTES)
        make_room(capture);
    char *fresh = capture->text + capture->bytes;
    ssize_t got =
        read(capture->read_fd, fresh, CAPACITY_BYTES - capture->bytes);
    if (got <= 0)
        return false;
    if (capture->is_shown)
        fwrite(fresh, 1, (size_t)got, stderr);
    /* A line of progress ends in a carriage return. */
    for (char *at = fresh; at < fresh + got; at++)
        if (*at == '\r' || *at == '\0')
            *at = '\n';
    fresh[got] = '\0';
    capture->bytes += (size_t)got;
    return true;
}

void capture_finish(struct capture *capture)
{
    /* Bounded, since something that it left may write for ever. */
    for (int i = 0; i < 64 && capture_read(capture); i++)
        continue;
    if (capture->scores)
        scores_scan(capture->scores, capture->text);
}

const char *capture_tail(const struct capture *capture)
{
    static char tail[TAIL_BYTES + 8];
    const char *start =
        capture->text + capture->bytes - LESSER(capture->bytes, TAIL_BYTES);
    while ((*start & 0xc0) == 0x80) /* Not in the middle of a character. */
        start++;
    char *end = stpcpy(tail, start > capture->text ? ": ..." : ": ");
    for (const char *at = start; *at; at++) {
        bool is_blank = (unsigned char)*at <= ' ';
        if (!is_blank || end[-1] != ' ')
            *end++ = is_blank ? ' ' : *at;
    }
    end -= end[-1] == ' ';
    *end = '\0';
    return end - tail > 1 ? tail : "";
}

void capture_close(struct capture *capture)
{
    close(capture->read_fd);
    close(capture->write_fd);
    pages_unmap(capture->text, CAPACITY_BYTES + 1);
}
