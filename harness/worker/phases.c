#include "harness/worker/phases.h"

#include <inttypes.h>

#include "allocators/heap_control.h"
#include "harness/base/clock.h"

static struct phase_cost read_cost(const struct phase_log *log,
                                   const struct ledger *ledger)
{
    return (struct phase_cost){
        .wall_ns = clock_now_ns(),
        .cpu_ns = clock_read_ns(log->alone ? CLOCK_PROCESS_CPUTIME_ID
                                           : CLOCK_THREAD_CPUTIME_ID),
        .ops = log->owns_ledger ? (int64_t)ledger->ops : 0,
        .collections = log->alone ? heap_collections() : UNKNOWN,
    };
}

struct phase *phase_log_begin(struct phase_log *log,
                              const struct ledger *ledger, const char *name)
{
    if (log->next == WORKLOAD_MAX_PHASES)
        record_fail("crashed", "the workload has too many phases");
    struct phase_entry *entry = &log->entries[log->next];
    if (log->next == log->count) {
        *entry = (struct phase_entry){.threads = 1};
        log->count++;
    }
    entry->label =
        (struct phase){name, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    log->at_start = read_cost(log, ledger);
    return &entry->label;
}

void phase_log_end(struct phase_log *log, const struct ledger *ledger)
{
    struct phase_cost now = read_cost(log, ledger);
    struct phase_entry *entry = &log->entries[log->next++];
    entry->cost.wall_ns += now.wall_ns - log->at_start.wall_ns;
    entry->cost.cpu_ns += now.cpu_ns - log->at_start.cpu_ns;
    entry->cost.ops += entry->label.ops != UNKNOWN
                           ? entry->label.ops
                           : now.ops - log->at_start.ops;
    if (now.collections == UNKNOWN)
        entry->cost.collections = UNKNOWN;
    else
        entry->cost.collections += now.collections - log->at_start.collections;
}

static bool same_phase(const struct phase *a, const struct phase *b)
{
    return strcmp(a->name, b->name) == 0 && a->depth == b->depth &&
           a->size_bytes == b->size_bytes;
}

void phase_log_merge(struct phase_log *sum, struct phase_log *log)
{
    sum->alone = log->alone;
    for (size_t i = 0; i < log->count; i++) {
        const struct phase_entry *from = &log->entries[i];
        struct phase_entry *to = sum->entries, *end = to + sum->count;
        while (to < end && !same_phase(&to->label, &from->label))
            to++;
        if (to < end) {
            to->cost.wall_ns += from->cost.wall_ns;
            to->cost.cpu_ns += from->cost.cpu_ns;
            to->cost.ops += from->cost.ops;
            to->threads++;
        } else if (sum->count < WORKLOAD_MAX_PHASES) {
            sum->entries[sum->count++] = *from;
        }
    }
    log->count = 0;
}

void phase_log_send(struct phase_log *log)
{
    for (size_t i = 0; i < log->count; i++) {
        const struct phase_entry *entry = &log->entries[i];
        const struct phase *label = &entry->label;
        record_add("phase\tname=%s\tdepth=%" PRId64 "\tsize_bytes=%" PRId64
                   "\ttrees=%" PRId64 "\tcheck=%" PRId64,
                   label->name, label->depth, label->size_bytes, label->trees,
                   label->check);
        record_add("phase+\tthreads=%" PRId64 "\tops=%" PRId64
                   "\twall_ns=%" PRId64 "\tcpu_ns=%" PRId64
                   "\tcollections=%" PRId64,
                   log->alone ? UNKNOWN : entry->threads, entry->cost.ops,
                   entry->cost.wall_ns / entry->threads, entry->cost.cpu_ns,
                   entry->cost.collections);
    }
    log->count = 0;
}
