/* The heap must outlast threads at once, a fork, and the end of a thread. */
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/checker/lists.h"

enum {
    THREADS = 3,
    MOST_FORKS = 2000,
    CHILD_LIMIT_SECONDS = 2,
    AT_ONCE = 64,
    LARGEST_BYTES = 1 << 19
};

static void churn(void)
{
    for (size_t bytes = 8; bytes <= LARGEST_BYTES; bytes *= 4) {
        void *blocks[AT_ONCE];
        size_t count = bytes > 32 * KIB ? 4 : AT_ONCE;
        for (size_t i = 0; i < count; i++)
            *(char *)(blocks[i] = check_given(malloc(bytes), "malloc", bytes)) =
                1;
        for (size_t i = 0; i < count; i++)
            free(check_opaque(blocks[i]));
    }
}

static void *churn_until_told(void *is_told)
{
    while (!*(_Atomic bool *)is_told)
        churn();
    return NULL;
}

static pthread_t start(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, argument) != 0)
        check_skip("no thread could be started");
    return thread;
}

static void interrupt_soon(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50}, NULL);
}

/* On one CPU, threads would meet only a hundred times a second. This hands the
 * CPU to another wherever a thread happens to be, inside malloc too. */
static void give_way(int number)
{
    (void)number;
    int saved_errno = errno;
    nanosleep(&(struct timespec){.tv_nsec = 20 * US_NS}, NULL);
    interrupt_soon();
    errno = saved_errno;
}

static void mask_alarm(int how)
{
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    pthread_sigmask(how, &alarm_only, NULL);
}

/* Each block holds the address of its place in this thread's list. A long list
 * overflows a thread's cache, and so reaches what the threads share. */
static void *keep_own_blocks(void *is_told)
{
    enum { MOST_BLOCKS = 600 };
    static const size_t sizes[] = {24, 72, 3000};
    void **blocks[MOST_BLOCKS];
    mask_alarm(SIG_UNBLOCK);
    for (size_t turn = 0; !*(_Atomic bool *)is_told; turn++) {
        size_t bytes = sizes[turn % COUNT_OF(sizes)],
               count = turn % 32 == 0 ? MOST_BLOCKS : 16;
        for (size_t i = 0; i < count; i++) {
            blocks[i] = check_given(malloc(bytes), "malloc", bytes);
            blocks[i][2] = &blocks[i];
        }
        for (size_t i = 0; i < count; i++) {
            if (((void **)check_opaque(blocks[i]))[2] != &blocks[i])
                check_fail("a block of %zu bytes was given out twice, while "
                           "several threads allocated",
                           bytes);
            free(blocks[i]);
        }
    }
    return NULL;
}

static void check_threads(void)
{
    static _Atomic bool is_told;
    pthread_t threads[THREADS];
    check_doing("while several threads allocated");
    mask_alarm(SIG_BLOCK);
    sigaction(
        SIGALRM,
        &(struct sigaction){.sa_handler = give_way, .sa_flags = SA_RESTART},
        NULL);
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start(keep_own_blocks, &is_told);
    interrupt_soon();
    nanosleep(&(struct timespec){.tv_nsec = 500 * MS_NS}, NULL);
    is_told = true;
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void fork_and_allocate(void)
{
    pid_t child = fork();
    if (child < 0)
        check_skip("no process could be started");
    if (child == 0) {
        alarm(CHILD_LIMIT_SECONDS);
        churn();
        _exit(0);
    }
    int status = 0;
    if (waitpid(child, &status, 0) == child && WIFSIGNALED(status))
        check_fail("a child that allocates %s, if other threads were "
                   "allocating when it was forked",
                   WTERMSIG(status) == SIGALRM ? "hangs" : "crashes");
}

static void check_fork(void)
{
    static _Atomic bool is_told;
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start(churn_until_told, &is_told);
    check_doing("in fork, while other threads allocated");
    int64_t end_ns = clock_now_ns() + SECOND_NS;
    for (int i = 0; i < MOST_FORKS && clock_now_ns() < end_ns; i++)
        fork_and_allocate();
    is_told = true;
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

enum { LEGACY_BYTES = 100 };
static pthread_key_t key;

/* It sets its key again, and so is called in every round, also after the
 * allocator's own destructor. */
static void allocate_while_ending(void *slot)
{
    void **legacy = slot;
    if (!check_holds(*legacy, LEGACY_BYTES, 0))
        check_fail("a block was changed as its thread ended");
    free(*legacy);
    churn();
    check_fill(*legacy =
                   check_given(malloc(LEGACY_BYTES),
                               "malloc in a thread's destructor", LEGACY_BYTES),
               LEGACY_BYTES, 0);
    pthread_setspecific(key, slot);
}

static void *leave_legacy(void *slot)
{
    check_fill(*(void **)slot =
                   check_given(malloc(LEGACY_BYTES), "malloc", LEGACY_BYTES),
               LEGACY_BYTES, 0);
    pthread_setspecific(key, slot);
    return NULL;
}

static void check_thread_exit(void)
{
    void *legacies[AT_ONCE];
    check_doing("while a thread's destructor allocated");
    pthread_key_create(&key, allocate_while_ending);
    for (size_t i = 0; i < AT_ONCE; i++)
        pthread_join(start(leave_legacy, &legacies[i]), NULL);
    check_doing("with the blocks of threads that had ended");
    churn();
    for (size_t i = 0; i < AT_ONCE; i++) {
        if (!check_holds(legacies[i], LEGACY_BYTES, 0))
            check_fail("a block was changed after its thread had ended");
        free(legacies[i]);
    }
}

const struct check thread_checks[] = {
    {"threads",
     "Threads may allocate and free at once, and each gets blocks of its own "
     "(C17 7.22.3).",
     check_threads},
    {"fork",
     "A child can allocate, though other threads were doing so at the fork "
     "(glibc's promise, which programs rely on; POSIX fork makes none).",
     check_fork},
    {"thread-exit",
     "A thread's destructors may allocate, and its blocks outlive it (POSIX "
     "pthread_key_create; C17 7.22.3).",
     check_thread_exit},
    {0},
};
