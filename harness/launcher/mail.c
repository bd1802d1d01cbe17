#include "harness/launcher/mail.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/record.h"

static struct mailbox *mailbox;
static uint32_t pauses_sent;

const char *mail_open(void)
{
    static char path[64];
    int fd = memfd_create("gcbench-mailbox", MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, sizeof *mailbox) != 0 ||
        (mailbox = mmap(NULL, sizeof *mailbox, PROT_READ | PROT_WRITE,
                        MAP_SHARED, fd, 0)) == MAP_FAILED)
        record_fail(
            "crashed",
            "cannot share memory with the program: %s; raise ulimit -f or -n",
            strerror(errno));
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), fd);
    record_add("hello\tmailbox=%s", path);
    return path;
}

/* At the end, a pause that was never finished is passed over: its process was
 * killed on the way. */
static void forward_pauses(bool is_last)
{
    for (; pauses_sent != mailbox->pause_count; pauses_sent++) {
        const struct mailbox_pause *pause =
            &mailbox->pauses[pauses_sent % MAILBOX_PAUSES];
        if (pause->number == pauses_sent + 1)
            record_add("paused\tstart_ns=%" PRId64 "\tduration_ns=%" PRId64
                       "\tcollections=%u\theap_bytes=%" PRId64,
                       pause->start_ns, pause->duration_ns,
                       (unsigned)pause->collections, pause->heap_bytes);
        else if (pause->number <= pauses_sent && !is_last)
            break;
        if (mailbox->pause_count - pauses_sent > MAILBOX_PAUSES)
            mailbox->has_lost_pauses = true;
    }
}

int64_t mail_forward_pauses(void)
{
    forward_pauses(false);
    return mailbox->has_collector ? 20 * MS_NS : 100 * MS_NS;
}

struct mailbox_recount *mail_recount(void)
{
    return &mailbox->recount;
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
    forward_pauses(true);
    if (mailbox->has_collector)
        record_add("hello\thas_collector=1\thas_lost_pauses=%d",
                   mailbox->has_lost_pauses);
    if (mailbox->met_exhaustion)
        record_add("hello\tmet_exhaustion=1");
    record_flush();
}
