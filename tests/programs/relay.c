/* Four threads pass blocks round through shared slots, and resize them. Then
 * all stop at once with a known amount alive, which is its peak by far.
 *
 * It makes THREADS * (2 * STEPS + PEAK_BLOCKS) calls that allocate. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "harness/base/random.h"

enum {
    THREADS = 4,
    STEPS = 50000,
    SLOTS = 64,
    PEAK_BLOCKS = 1000,
    PEAK_BLOCK_BYTES = 2500
};

static void *_Atomic slots[SLOTS];
static pthread_barrier_t barrier;

static void *work(void *seed)
{
    struct random random = {(uintptr_t)seed};
    for (int i = 0; i < STEPS; i++) {
        void *block = i % 2 ? calloc(2, 8) : aligned_alloc(64, 64);
        void *resized = realloc(block, 1 + random_below(&random, 300));
        if (!resized)
            abort();
        free(atomic_exchange(&slots[random_below(&random, SLOTS)], resized));
    }
    pthread_barrier_wait(&barrier);
    for (size_t i = 0; i < SLOTS; i++)
        free(atomic_exchange(&slots[i], NULL));

    void *blocks[PEAK_BLOCKS];
    for (size_t i = 0; i < PEAK_BLOCKS; i++)
        blocks[i] = malloc(PEAK_BLOCK_BYTES);
    pthread_barrier_wait(&barrier);
    for (size_t i = 0; i < PEAK_BLOCKS; i++)
        free(blocks[i]);
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (uintptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
