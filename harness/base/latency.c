#include "harness/base/latency.h"

#include <pthread.h>
#include <string.h>

#include "harness/base/pages.h"

/* A finished thread leaves its counts here for the next one to add to. */
struct latency_slot {
    struct latency latency; /* First: see latency_thread_stop. */
    struct latency_slot *next;
    bool taken;
    struct stretches stretches;
};

_Thread_local struct latency *latency_of_thread;
_Thread_local struct stretches *stretches_of_thread;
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
    latency_of_thread = &slot->latency;
    stretches_of_thread = &slot->stretches;
}

void latency_thread_stop(void)
{
    pthread_mutex_lock(&slots_lock);
    ((struct latency_slot *)latency_of_thread)->taken = false;
    pthread_mutex_unlock(&slots_lock);
}

static void add_part(struct latency *sum, const struct latency *part)
{
    histogram_merge(&sum->allocations, &part->allocations);
    sum->releases += part->releases;
    sum->release_total_ns += part->release_total_ns;
    sum->release_max_ns = GREATER(sum->release_max_ns, part->release_max_ns);
}

void latency_drain(struct latency *sum)
{
    for (struct latency_slot *slot = slots; slot; slot = slot->next) {
        if (sum)
            add_part(sum, &slot->latency);
        memset(&slot->latency, 0, sizeof slot->latency);
    }
}

const struct stretches *latency_merge_stretches(void)
{
    struct stretches *sum = slots ? &slots->stretches : NULL;
    for (struct latency_slot *slot = slots ? slots->next : NULL; slot;
         slot = slot->next) {
        struct stretches *part = &slot->stretches;
        while (sum->length_bits != part->length_bits)
            stretches_lengthen(sum->length_bits < part->length_bits ? sum
                                                                    : part);
        for (size_t i = 0; i < STRETCH_COUNT; i++)
            slow_call_keep_slower(&sum->slowest[i], part->slowest[i]);
    }
    return sum;
}
