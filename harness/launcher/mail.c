#include "harness/launcher/mail.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/record.h"

static const struct mailbox *mailbox;

const char *mail_open(void)
{
    static char path[64];
    int fd = memfd_create("gcbench-mailbox", MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, sizeof *mailbox) != 0 ||
        (mailbox = mmap(NULL, sizeof *mailbox, PROT_READ, MAP_SHARED, fd, 0)) ==
            MAP_FAILED)
        record_fail(
            "crashed",
            "cannot share memory with the program: %s; raise ulimit -f or -n",
            strerror(errno));
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), fd);
    record_add("hello\tmailbox=%s", path);
    return path;
}

void mail_forward(void)
{
    static bool is_done;
    if (is_done)
        return;
    is_done = true;
    const char *end =
        mailbox->text + LESSER(mailbox->used_bytes, MAILBOX_TEXT_BYTES);
    for (const char *line = mailbox->text, *newline;
         (newline = memchr(line, '\n', (size_t)(end - line)));
         line = newline + 1)
        if (*line) /* Otherwise its writer was killed on the way. */
            record_add("%.*s", (int)(newline - line), line);
    record_add("calls\tcalls=%zu\tbytes=%zu", (size_t)mailbox->malloc_calls,
               (size_t)mailbox->malloc_bytes);
    record_add("hello\tserved_starts=%u\tunserved_starts=%u",
               (unsigned)mailbox->served_starts,
               (unsigned)mailbox->unserved_starts);
    record_flush();
}
