#include "harness/base/latency.h"

#include <pthread.h>
#include <string.h>

#include "harness/base/pages.h"

/* A finished thread leaves its counts here for the next one to add to. */
struct latency_slot {
    struct histogram histogram; /* First: see latency_thread_stop. */
    struct latency_slot *next;
    bool taken;
};

_Thread_local struct histogram *latency_of_thread;
static struct latency_slot *slots;
static pthread_mutex_t slots_lock = PTHREAD_MUTEX_INITIALIZER;

void latency_thread_start(void)
{
    pthread_mutex_lock(&slots_lock);
    struct latency_slot *slot = slots;
    while (slot && slot->taken)
        slot = slot->next;
    if (!slot) {
        slot = pages_map(sizeof *slot);
        slot->next = slots;
        slots = slot;
    }
    slot->taken = true;
    pthread_mutex_unlock(&slots_lock);
    latency_of_thread = &slot->histogram;
}

void latency_thread_stop(void)
{
    pthread_mutex_lock(&slots_lock);
    ((struct latency_slot *)latency_of_thread)->taken = false;
    pthread_mutex_unlock(&slots_lock);
}

void latency_drain(struct histogram *sum)
{
    for (struct latency_slot *slot = slots; slot; slot = slot->next) {
        struct histogram *part = &slot->histogram;
        if (sum) {
            for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
                sum->counts[i] += part->counts[i];
            sum->total_ns += part->total_ns;
            sum->max_ns = GREATER(sum->max_ns, part->max_ns);
        }
        memset(part, 0, sizeof *part);
    }
}
