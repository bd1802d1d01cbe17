/* A whole malloc on top of glibc's, with the one fault that MOCK_FAULT names.
 * Each name is that of the check which should find it. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/mocks/mock.h"

void *libc_calloc(size_t count, size_t bytes) __asm__("__libc_calloc");
void *libc_memalign(size_t alignment, size_t bytes) __asm__("__libc_memalign");

enum { ODD_BYTES = 199, OFFSET_BYTES = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t ending_key;
static _Thread_local bool has_ended __attribute__((tls_model("initial-exec")));
static char zero_block[16] __attribute__((aligned(16)));
static char *own_block;

/* Blocks of one size, on a list that has no lock. */
enum { RACED_BYTES = 72, RACED_BLOCKS = 4096 };
static _Alignas(16) struct raced {
    struct raced *volatile next;
    char rest[RACED_BYTES];
} raced[RACED_BLOCKS];
static struct raced *volatile raced_list;

static bool is_raced(const void *block)
{
    return (uintptr_t)block - (uintptr_t)raced < sizeof raced;
}

static bool has_fault(const char *name)
{
    static const char *_Atomic fault;
    if (!fault)
        fault = getenv("MOCK_FAULT");
    return fault && strcmp(fault, name) == 0;
}

static void end_thread(void *unused)
{
    (void)unused;
    has_ended = true;
}

__attribute__((constructor)) static void make_key(void)
{
    pthread_key_create(&ending_key, end_thread);
    for (size_t i = 0; i < RACED_BLOCKS; i++)
        free(&raced[i]);
}

static void *start_of(void *block)
{
    return (char *)block - (uintptr_t)block % 16 * has_fault("alignment");
}

void *malloc(size_t bytes)
{
    if (has_fault("thread-exit")) {
        if (has_ended)
            abort();
        pthread_setspecific(ending_key, &ending_key);
    }
    struct raced *first = raced_list;
    if (bytes == RACED_BYTES && first && has_fault("threads") &&
        gettid() != getpid()) {
        raced_list = first->next;
        return first;
    }
    if (has_fault("large-sizes") && bytes < SIZE_MAX / 4)
        bytes = (uint32_t)bytes;
    if (has_fault("zero-size") && bytes == 0)
        return zero_block;
    if (has_fault("alignment") && bytes == 40)
        return (char *)libc_malloc(bytes + OFFSET_BYTES) + OFFSET_BYTES;
    if (has_fault("fork"))
        pthread_mutex_lock(&lock);
    void *block = libc_malloc(bytes);
    if (has_fault("fork"))
        pthread_mutex_unlock(&lock);
    if (!block && has_fault("exhaustion") && bytes < SIZE_MAX / 2)
        abort();
    if (!block && has_fault("errno"))
        errno = 0;
    return block;
}

void free(void *block)
{
    if (is_raced(block)) {
        ((struct raced *)block)->next = raced_list;
        raced_list = block;
    } else if (block != zero_block && block != own_block) {
        libc_free(start_of(block));
    }
    if (has_fault("free-errno"))
        errno = 0;
}

void *calloc(size_t count, size_t bytes)
{
    if (has_fault("zeroing") && count == 2 && bytes > ODD_BYTES &&
        bytes < 1 << 24)
        return memset(libc_malloc(count * bytes), 0, bytes);
    return has_fault("calloc-overflow") ? libc_calloc(1, count * bytes)
                                        : libc_calloc(count, bytes);
}

void *realloc(void *block, size_t bytes)
{
    if (block != start_of(block)) {
        void *moved = malloc(bytes);
        memcpy(moved, block, bytes < 40 ? bytes : 40);
        free(block);
        return moved;
    }
    char *moved = libc_realloc(block, bytes);
    if (block && moved && bytes > 100000 && has_fault("realloc-data"))
        moved[ODD_BYTES] ^= 1;
    if (!moved && bytes > 0 && has_fault("realloc-failure"))
        libc_free(block);
    return moved;
}

void *reallocarray(void *block, size_t count, size_t bytes)
{
    size_t total;
    if (!__builtin_mul_overflow(count, bytes, &total) ||
        has_fault("reallocarray-overflow"))
        return realloc(block, total);
    errno = ENOMEM;
    return NULL;
}

int posix_memalign(void **block, size_t alignment, size_t bytes)
{
    bool is_valid =
        alignment >= sizeof(void *) && !(alignment & (alignment - 1));
    if (!is_valid && !has_fault("aligned-errors"))
        return EINVAL;
    if (has_fault("one-heap") && bytes == 40960) {
        own_block = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        *block = own_block;
        return 0;
    }
    *block = libc_memalign(
        has_fault("aligned-calls") && alignment > 4096 ? 4096 : alignment,
        bytes);
    return *block ? 0 : ENOMEM;
}

void *aligned_alloc(size_t alignment, size_t bytes)
{
    return alignment & (alignment - 1) && !has_fault("bad-alignment")
               ? NULL
               : libc_memalign(alignment, bytes);
}

size_t malloc_usable_size(void *block)
{
    size_t (*of_libc)(void *block);
    *(void **)&of_libc = dlsym(RTLD_NEXT, "malloc_usable_size");
    size_t bytes = of_libc(start_of(block)) -
                   (size_t)((char *)block - (char *)start_of(block));
    return bytes + (bytes > 0 && has_fault("usable-size") ? 32 : 0);
}
