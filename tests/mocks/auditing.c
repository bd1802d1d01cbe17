/* Keeps its own books, independently of the workload's. At exit it writes
 * "calls peak-bytes blocks-left" to the file MOCK_REPORT. With MOCK_DAMAGE
 * set, it flips that byte of every live block just before verification. */
#include <pthread.h>
#include <sys/syscall.h>

#include "tests/mocks/mock.h"

struct header {
    struct header *next, *previous;
    size_t bytes;
    uintptr_t seal; /* Tells its blocks from those of libc's calloc. */
};

static struct header live = {&live, &live};
static size_t calls, live_bytes, peak_bytes, live_blocks;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void *malloc(size_t bytes)
{
    struct header *header = libc_malloc(sizeof *header + bytes);
    pthread_mutex_lock(&lock);
    *header = (struct header){live.next, &live, bytes, ~(uintptr_t)header};
    live.next->previous = header;
    live.next = header;
    calls++;
    live_blocks++;
    live_bytes += bytes;
    peak_bytes = live_bytes > peak_bytes ? live_bytes : peak_bytes;
    pthread_mutex_unlock(&lock);
    return header + 1;
}

static struct header *forget(void *block)
{
    struct header *header = (struct header *)block - 1;
    if (header->seal != ~(uintptr_t)header)
        return NULL;
    pthread_mutex_lock(&lock);
    header->next->previous = header->previous;
    header->previous->next = header->next;
    header->seal = 0;
    live_blocks--;
    live_bytes -= header->bytes;
    pthread_mutex_unlock(&lock);
    return header;
}

void free(void *block)
{
    struct header *header = block ? forget(block) : NULL;
    libc_free(header ? header : block);
}

void *realloc(void *block, size_t bytes)
{
    if (!block)
        return malloc(bytes);
    struct header *header = forget(block);
    if (!header)
        return libc_realloc(block, bytes);
    void *moved = memcpy(malloc(bytes), block,
                         bytes < header->bytes ? bytes : header->bytes);
    libc_free(header);
    return moved;
}

ssize_t write(int fd, const void *buffer, size_t bytes)
{
    const char *damage = getenv("MOCK_DAMAGE");
    if (damage && memmem(buffer, bytes, "verifying\n", 10)) {
        size_t offset = strtoul(damage, NULL, 10);
        for (struct header *header = live.next; header != &live;
             header = header->next)
            if (offset < header->bytes)
                ((unsigned char *)(header + 1))[offset] ^= 0x40;
    }
    return syscall(SYS_write, fd, buffer, bytes);
}

__attribute__((destructor)) static void report(void)
{
    size_t figures[] = {calls, peak_bytes, live_blocks};
    const char *path = getenv("MOCK_REPORT");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (file) {
        fprintf(file, "%zu %zu %zu\n", figures[0], figures[1], figures[2]);
        fclose(file);
    }
}
