#include "harness/witness/mailbox_send.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct mailbox *own_mailbox;

/* A copy, since the program may clear its environment. */
static char mailbox_path[64];
static uid_t first_user;

bool mailbox_open(void)
{
    const char *path = getenv(MAILBOX_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    void *mapped = mmap(NULL, sizeof *own_mailbox, PROT_READ | PROT_WRITE,
                        MAP_SHARED, fd, 0);
    close(fd);
    snprintf(mailbox_path, sizeof mailbox_path, "%s", path);
    first_user = geteuid();
    own_mailbox = mapped == MAP_FAILED ? NULL : mapped;
    return own_mailbox != NULL;
}

bool mailbox_is_in_reach(void)
{
    int saved_errno = errno;
    /* Privileges that it has kept so far would end with the exec. */
    bool is_in_reach =
        geteuid() == first_user && access(mailbox_path, W_OK) == 0;
    errno = saved_errno;
    return is_in_reach;
}

void mailbox_send(const char *format, ...)
{
    struct mailbox *mailbox = own_mailbox;
    char line[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    uint32_t bytes = (uint32_t)strcspn(line, "\n");
    line[bytes++] = '\n';

    /* Warnings must leave room for a failure. */
    uint32_t room_bytes =
        MAILBOX_TEXT_BYTES /
        (strncmp(line, "doubt", strlen("doubt")) == 0 ? 2U : 1U);
    uint32_t at = mailbox->used_bytes;
    do {
        if (at + bytes > room_bytes || memmem(mailbox->text, at, line, bytes))
            return;
    } while (
        !atomic_compare_exchange_weak(&mailbox->used_bytes, &at, at + bytes));
    mailbox->text[at + bytes - 1] = '\n';
    memcpy(mailbox->text + at + 1, line + 1, bytes - 1);
    atomic_thread_fence(memory_order_release);
    mailbox->text[at] = *line;
}

void mailbox_add_pause(int64_t start_ns, int64_t duration_ns,
                       uint32_t collections, int64_t heap_bytes)
{
    uint32_t index = own_mailbox->pause_count++;
    struct mailbox_pause *pause = &own_mailbox->pauses[index % MAILBOX_PAUSES];
    pause->start_ns = start_ns;
    pause->duration_ns = duration_ns;
    pause->heap_bytes = heap_bytes;
    pause->collections = collections;
    pause->number = index + 1;
}
