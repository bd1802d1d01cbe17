/*
 * Preloaded into a user's program, to pass its every allocation to gcbench
 * record.
 */
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "harness/base/ring.h"
#include "harness/preload/hooks.h"

static struct ring *ring;
static uint32_t process;
static pthread_key_t farewell_key;
static THREAD_OWN uint32_t thread;

static NOINLINE void send(enum ring_call call, const void *block, size_t bytes,
                          uintptr_t detail)
{
    if (!ring || atomic_load_explicit(&ring->is_closed, memory_order_relaxed))
        return;
    if (UNLIKELY(!thread)) {
        thread = (uint32_t)syscall(SYS_gettid);
        pthread_setspecific(farewell_key, &thread);
    }
    uint32_t ticket = atomic_fetch_add(&ring->issued, 1);
    while (UNLIKELY((int32_t)(ticket - ring->taken) >= RING_EVENTS)) {
        int saved_errno = errno;
        /* Not usleep, at which a thread could be cancelled. */
        syscall(SYS_ppoll, NULL, 0, &(struct timespec){.tv_nsec = 200000}, NULL,
                0);
        errno = saved_errno;
        if (ring->is_closed)
            return;
    }
    struct ring_event *event = &ring->events[ticket % RING_EVENTS];
    event->call = call;
    event->process = process;
    event->thread = thread;
    event->address = (uintptr_t)block;
    event->bytes = bytes;
    event->detail = detail;
    atomic_store_explicit(&event->ticket, ticket + 1, memory_order_release);
}

static void hook_start(void)
{
    /* The ring is opened later, once the environment can be read. */
}

static ALWAYS_INLINE void hook_after_allocation(struct hooked_block made)
{
    static const enum ring_call calls[] = {[HOOK_MALLOC] = RING_MALLOC,
                                           [HOOK_CALLOC] = RING_CALLOC,
                                           [HOOK_ALIGNED] = RING_MEMALIGN,
                                           [HOOK_REALLOC] = RING_REALLOC};
    send(calls[made.call], made.block, made.bytes,
         made.call == HOOK_REALLOC ? (uintptr_t)made.old_block
                                   : made.alignment);
}

static ALWAYS_INLINE void hook_before_free(void *block)
{
    send(RING_FREE, block, 0, 0);
}

static ALWAYS_INLINE size_t hook_before_realloc(void *block)
{
    send(RING_BEFORE_REALLOC, block, 0, 0);
    return 0;
}

/* It waits for the last round, since other keys' destructors may free. */
static void bid_farewell(void *value)
{
    static THREAD_OWN int rounds;
    if (++rounds < PTHREAD_DESTRUCTOR_ITERATIONS)
        pthread_setspecific(farewell_key, value);
    else
        send(RING_THREAD_DONE, NULL, 0, 0);
}

/* Each process gets a number, which keeps its addresses apart from the others'.
 */
static void become_new_process(void)
{
    process = atomic_fetch_add(&ring->processes, 1);
    thread = 0;
}

__attribute__((constructor)) static void start(void)
{
    const char *path = getenv(RING_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    struct ring *shared =
        mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (shared == MAP_FAILED)
        return;
    pthread_key_create(&farewell_key, bid_farewell);
    pthread_atfork(NULL, NULL, become_new_process);
    process = atomic_fetch_add(&shared->processes, 1);
    ring = shared;
}
