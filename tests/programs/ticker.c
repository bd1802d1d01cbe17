/* Does one thing to its memory every millisecond, until it is stopped. It
 * catches up after a delay, so its pace does not depend on the machine's load.
 *
 *     ticker SCENARIO */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/random.h"

enum { NOBODY = 65534, STEP_BYTES = 8192 };

static void *volatile last;

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void *filled(void *block, size_t bytes)
{
    require(block && block != MAP_FAILED);
    return memset(block, 1, bytes);
}

static void *map_near(uint64_t address, size_t bytes)
{
    return mmap((void *)(uintptr_t)address, bytes, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static NOINLINE void *own_map(size_t bytes)
{
    return filled(mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                  bytes);
}

static NOINLINE void lose(void)
{
    last = filled(malloc(1000), 1000);
}

static void losing(size_t tick)
{
    (void)tick;
    lose();
}

static NOINLINE void keep(void)
{
    static void **volatile cache;
    void **entry = filled(malloc(9000), 9000);
    *entry = cache;
    cache = entry;
}

static NOINLINE void lose_list(void)
{
    void **head = filled(malloc(500), 500);
    *head = filled(malloc(500), 500);
    last = head;
}

static void losing_and_holding(size_t tick)
{
    (void)tick;
    keep();
    lose_list();
}

/* Their sizes differ, or the compiler would merge them. */
#define TWELVE(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12)
#define DEFINE_LOSER(n)                                                        \
    static NOINLINE void lose_##n(void)                                        \
    {                                                                          \
        last = filled(malloc(1000 + n), 1000);                                 \
    }
#define CALL_LOSER(n) lose_##n();
TWELVE(DEFINE_LOSER)

static void losing_in_twelve(size_t tick)
{
    (void)tick;
    TWELVE(CALL_LOSER)
}

static NOINLINE void growing_table(size_t tick)
{
    static char *table;
    static size_t rows;
    if (tick == rows) {
        rows = 2 * rows + 1;
        char *larger = realloc(table, rows * STEP_BYTES);
        require(larger);
        table = larger;
    }
    filled(table + tick * STEP_BYTES, STEP_BYTES);
}

static void doubling(size_t tick)
{
    if (tick == 0)
        free(filled(malloc(60 * MIB), 60 * MIB));
    growing_table(tick);
}

static void as_daemon(size_t tick)
{
    if (tick == 0) {
        void *inherited = calloc(1, 16 * MIB);
        require((getuid() != 0 || setuid(NOBODY) == 0) && daemon(1, 1) == 0);
        free(inherited);
    }
    lose();
}

static void undumpable(size_t tick)
{
    if (tick == 0)
        prctl(PR_SET_DUMPABLE, 0);
    lose();
}

static void freeing_unseen(size_t tick)
{
    static void (*hidden_free)(void *);
    if (!hidden_free)
        *(void **)&hidden_free = dlsym(dlopen("libc.so.6", RTLD_NOW), "free");
    for (int i = 0; i < 20; i++)
        hidden_free(malloc(100 + tick % 3000));
}

static _Noreturn void *churn(void *unused)
{
    (void)unused;
    for (unsigned i = 0;; i++)
        free(malloc((size_t)1 << i % 16));
}

/* It ends after 200 children. */
static void forking(size_t tick)
{
    pthread_t thread;
    if (tick == 0)
        pthread_create(&thread, NULL, churn, NULL);
    if (tick == 200 || fork() == 0)
        _exit(0);
    wait(NULL);
}

static void run_plugin(void *plugin)
{
    void (*run)(void);
    require(plugin);
    *(void **)&run = dlsym(plugin, "run");
    run();
}

static void swapping_plugins(size_t tick)
{
    static void *second;
    (void)tick;
    if (second)
        dlclose(second);
    void *first = dlopen("./first.so", RTLD_NOW);
    run_plugin(first);
    dlclose(first);
    second = dlopen("./second.so", RTLD_NOW);
    run_plugin(second);
}

static void binding_deeply(size_t tick)
{
    static void *plugin;
    if (tick == 0)
        plugin = dlopen("./plugin.so", RTLD_NOW | RTLD_DEEPBIND);
    run_plugin(plugin);
    free(malloc(9000));
    if (getenv("TICKER_ONCE"))
        exit(0);
}

static void mapping(size_t tick)
{
    (void)tick;
    own_map(STEP_BYTES);
    free(malloc(100));
}

static void *wait_for_ever(void *unused)
{
    char frame[20000];
    filled(frame, sizeof frame);
    pause();
    return unused;
}

static void starting_threads(size_t tick)
{
    pthread_t thread;
    if (tick % 4 == 0)
        pthread_create(&thread, NULL, wait_for_ever, NULL);
}

static void mapping_freed_addresses(size_t tick)
{
    if (tick == 0) {
        free(filled(malloc(40 * MIB), 40 * MIB));
        own_map(40 * MIB);
        close(creat("mapped", 0600));
    }
}

static void freeing_lazily(size_t tick)
{
    (void)tick;
    madvise(own_map(128 * KIB), 128 * KIB, MADV_FREE);
}

/* It needs ./file, of 16 MiB. */
static void reading_a_file(size_t tick)
{
    static const volatile char *file;
    if (!file)
        file = mmap(NULL, 16 * MIB, PROT_READ, MAP_PRIVATE,
                    open("file", O_RDONLY), 0);
    (void)file[tick * STEP_BYTES % (16 * MIB)];
}

static void mapping_directly(size_t tick)
{
    (void)tick;
#ifdef SYS_mmap
    filled((void *)syscall(SYS_mmap, 0, STEP_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
           STEP_BYTES);
#endif
}

static void mapping_at_random(size_t tick)
{
    static struct random random = {1};
    for (int i = 0; tick == 0 && i < 3000; i++)
        munmap(map_near(random_below(&random, 60000) * GIB, 1), 1);
    filled(map_near(random_below(&random, 60000) * GIB, STEP_BYTES),
           STEP_BYTES);
}

static NOINLINE void reserve(void)
{
    last = malloc(MIB);
}

static void reserving(size_t tick)
{
    if (tick % 16 == 0)
        reserve();
    lose();
    lose();
}

static void filling(size_t tick)
{
    static char *ring;
    if (tick == 0)
        ring = malloc(64 * MIB);
    filled(ring + tick * STEP_BYTES % (64 * MIB), STEP_BYTES);
}

static const struct {
    const char *name;
    void (*tick)(size_t);
} scenarios[] = {
#define SCENARIO(name)                                                         \
    {                                                                          \
#name, name                                                            \
    }
    SCENARIO(losing),           SCENARIO(losing_and_holding),
    SCENARIO(losing_in_twelve), SCENARIO(growing_table),
    SCENARIO(doubling),         SCENARIO(as_daemon),
    SCENARIO(undumpable),       SCENARIO(freeing_unseen),
    SCENARIO(forking),          SCENARIO(swapping_plugins),
    SCENARIO(binding_deeply),   SCENARIO(mapping),
    SCENARIO(starting_threads), SCENARIO(mapping_freed_addresses),
    SCENARIO(freeing_lazily),   SCENARIO(reading_a_file),
    SCENARIO(mapping_directly), SCENARIO(mapping_at_random),
    SCENARIO(reserving),        SCENARIO(filling),
};

int main(int argc, char **argv)
{
    size_t chosen = 0;
    while (argc > 1 && chosen < COUNT_OF(scenarios) &&
           strcmp(scenarios[chosen].name, argv[1]) != 0)
        chosen++;
    require(argc > 1 && chosen < COUNT_OF(scenarios));
    int64_t start_ns = clock_now_ns();
    for (size_t tick = 0;; tick++) {
        struct timespec due = clock_timespec(start_ns + (int64_t)tick * MS_NS);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        scenarios[chosen].tick(tick);
    }
}
