/*
 * The tables that a tracker keeps inside a user's program. They are private
 * memory, which the driver reads through /proc. So a child of fork inherits
 * them with its heap, and a process needs no file, lock or privilege for them.
 */
#ifndef GCBENCH_BASE_TRACKING_H
#define GCBENCH_BASE_TRACKING_H

#include <stdatomic.h>

#include "harness/base/common.h"

/* The page table has a leaf for each GiB in use. Its pages are of 4 KiB,
 * whatever the kernel's are, and a chunk is a huge page's worth of them. */
enum {
    TRACKING_PAGE_BYTES = 1 << 12,
    TRACKING_CHUNK_BYTES = 1 << 21,
    TRACKING_LEAF_BYTES = 1 << 30,
    TRACKING_CHUNK_PAGES = TRACKING_CHUNK_BYTES / TRACKING_PAGE_BYTES,
    TRACKING_LEAF_PAGES = TRACKING_LEAF_BYTES / TRACKING_PAGE_BYTES,
    TRACKING_LEAF_PLACES = sizeof(void *) > 4 ? 1 << 18 : 4,
    TRACKING_MOST_LEAVES = 2048
};

enum page_owner {
    OWNER_UNSET, /* For a page: its chunk's. */
    OWNER_UNKNOWN,
    OWNER_HEAP,      /* It has held a block. */
    OWNER_ALLOCATOR, /* That mapped it, but has put no block there. */
    OWNER_COLLECTOR,
    OWNER_PROGRAM,
    OWNER_STACK
};

struct tracking_leaf {
    /* Of live blocks, as the allocator sizes them. */
    _Atomic uint16_t block_bytes[TRACKING_LEAF_PAGES];
    uint8_t owners[TRACKING_LEAF_PAGES];
    uint8_t chunk_owners[TRACKING_LEAF_PAGES / TRACKING_CHUNK_PAGES];
};

static inline size_t tracking_leaf_place(uintptr_t address)
{
    return address / TRACKING_LEAF_BYTES % TRACKING_LEAF_PLACES;
}

static inline size_t tracking_page_in_leaf(uintptr_t address)
{
    return address % TRACKING_LEAF_BYTES / TRACKING_PAGE_BYTES;
}

/* A sample's address picks its set, in which it takes any of the ways. */
enum {
    TRACKING_SETS = 1 << 10,
    TRACKING_WAYS = 16,
    TRACKING_FRAMES = 16,
    TRACKING_MOST_MODULES = 1024,
    TRACKING_FILTER_PLACES = 1 << 17
};

/* In place of a sample's address while it is written. 0 stands for no sample.
 */
#define TRACKING_BUSY ((uintptr_t)1)

enum sample_kind { SAMPLE_BLOCK, SAMPLE_COLLECTED, SAMPLE_MAP, SAMPLE_STACK };

/* Something live, which stands for others like it. */
struct tracking_sample {
    int64_t born_ns;
    size_t bytes, usable_bytes; /* As requested, and as given. */
    float blocks;               /* That it stands for, itself included. */
    enum sample_kind kind;
};

/* Return addresses, innermost first, each within the file that was loaded there
 * at the time. */
struct tracking_stack {
    uint32_t addresses[TRACKING_FRAMES];
    uint16_t modules[TRACKING_FRAMES]; /* 1 plus an index; 0 after the last. */
};

struct tracking_module {
    _Atomic uint32_t digest; /* Of the name, once that is written; never 0. */
    uintptr_t code;          /* An address that lay in it. */
    char name[244];          /* As the loader has it. */
};

struct tracking_head {
    _Atomic uint32_t leaf_count, module_count;
    uint32_t ways_used;
    bool has_lost_count;    /* There was no room for a leaf. */
    size_t unseen_frees;    /* Of blocks that had not been counted. */
    size_t reachable_bytes; /* In a collector's heap, at its last count. */
    uint32_t counts;        /* Of that. */
    int64_t collected_ns, forked_ns; /* The last time; or 0. */
    struct tracking_leaf_link {
        size_t place;
        struct tracking_leaf *leaf;
    } leaf_list[TRACKING_MOST_LEAVES];
};

struct tracking_tables {
    struct tracking_head head;
    _Alignas(64) _Atomic uintptr_t sampled[TRACKING_SETS][TRACKING_WAYS];
    struct tracking_sample samples[TRACKING_WAYS][TRACKING_SETS];
    struct tracking_stack stacks[TRACKING_WAYS][TRACKING_SETS];
    struct tracking_module modules[TRACKING_MOST_MODULES];

    /* By place: the program has mapped memory there that no leaf notes. */
    bool has_stray_maps[TRACKING_LEAF_PLACES];

    /* For the tracker alone. The filter counts samples by their addresses. */
    _Atomic uint8_t filter[TRACKING_FILTER_PLACES];
    struct tracking_leaf *_Atomic leaves[TRACKING_LEAF_PLACES];
};

/* By this, in the tracker's own data, the driver finds the rest. */
#define TRACKING_SIGNATURE "gcbench tracking tables"

struct tracking_anchor {
    char signature[sizeof TRACKING_SIGNATURE];
    struct tracking_tables *tables; /* NULL until they are mapped. */
};

#endif
