/* Lays out a heap, works out for itself where its memory then is, writes that
 * to truth.json, and stays.
 *
 *     layout dense|sparse|dropped|mapped|awkward MIB
 * [threads|fork|forking|untouched|huge]
 *
 * With LAYOUT_ENDS set, it stays only until most of its life has been so.
 * It asks mincore what is resident, which gcbench does not use. */
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/common.h"

enum { THREADS = 4, HUGE_PAGE_BYTES = 2 << 20, MADVISE_COLLAPSE = 25 };

static struct shape {
    const char *name;
    size_t block_bytes, keeps_one_in;
} shape;

static struct page {
    uintptr_t address;
    size_t requested_bytes, usable_bytes;
} * pages;

static char **blocks;
static size_t block_count, page_places, page_bytes;
static const char *variant = "";

static void *map(size_t bytes)
{
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        abort();
    return start;
}

static bool is_kept(size_t index)
{
    return index % shape.keeps_one_in == 0;
}

static NOINLINE char *make_entry(void)
{
    return memset(malloc(shape.block_bytes), 1, shape.block_bytes);
}

static NOINLINE char *make_scratch(void)
{
    return memset(malloc(shape.block_bytes), 2, shape.block_bytes);
}

static void *fill_share(void *untyped_share)
{
    size_t share = (size_t)untyped_share;
    for (size_t i = share * block_count / THREADS;
         i < (share + 1) * block_count / THREADS; i++)
        blocks[i] = is_kept(i) ? make_entry() : make_scratch();
    return NULL;
}

static void fill(void)
{
    pthread_t threads[THREADS];
    bool has_threads = strcmp(variant, "threads") == 0;
    for (size_t i = 0; i < THREADS; i++) {
        if (has_threads)
            pthread_create(&threads[i], NULL, fill_share, (void *)i);
        else
            fill_share((void *)i);
    }
    for (size_t i = 0; has_threads && i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static struct page *page_at(uintptr_t address)
{
    size_t at =
        (size_t)(address / page_bytes * UINT64_C(0x9e3779b97f4a7c15) >> 32) %
        page_places;
    while (pages[at].address && pages[at].address != address)
        at = (at + 1) % page_places;
    pages[at].address = address;
    return &pages[at];
}

static size_t overlap_bytes(uintptr_t start, size_t bytes, uintptr_t page)
{
    uintptr_t end = LESSER(start + bytes, page + page_bytes);
    return end > GREATER(start, page) ? end - GREATER(start, page) : 0;
}

static void note_block(char *block, size_t bytes, bool is_live)
{
    uintptr_t start = (uintptr_t)block;
    size_t usable_bytes = malloc_usable_size(block);
    for (uintptr_t at = start - start % page_bytes; at < start + usable_bytes;
         at += page_bytes) {
        struct page *page = page_at(at);
        page->requested_bytes += is_live ? overlap_bytes(start, bytes, at) : 0;
        page->usable_bytes +=
            is_live ? overlap_bytes(start, usable_bytes, at) : 0;
    }
}

/* Every page of a huge one is then resident, and belongs to the heap. */
static void make_huge(void)
{
    uintptr_t last = 0;
    for (size_t i = 0; i < block_count; i += shape.keeps_one_in) {
        uintptr_t start =
            (uintptr_t)blocks[i] / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
        if (start != last &&
            madvise((void *)start, HUGE_PAGE_BYTES, MADVISE_COLLAPSE) == 0)
            for (uintptr_t at = start; at < start + HUGE_PAGE_BYTES;
                 at += page_bytes)
                page_at(at);
        last = start;
    }
}

static size_t rss_bytes(void)
{
    char text[4096] = "";
    int fd = open("/proc/self/smaps_rollup", O_RDONLY);
    const char *line =
        read(fd, text, sizeof text - 1) > 0 ? strstr(text, "Rss:") : NULL;
    close(fd);
    return line ? strtoul(line + strlen("Rss:"), NULL, 10) * KIB : 0;
}

static void write_truth(void)
{
    size_t live = 0, rounding = 0, holes = 0, idle = 0;
    for (const struct page *page = pages; page < pages + page_places; page++) {
        unsigned char state = 0;
        if (!page->address ||
            mincore((void *)page->address, page_bytes, &state) != 0 ||
            !(state & 1))
            continue;
        live += page->requested_bytes;
        rounding += page->usable_bytes - page->requested_bytes;
        *(page->usable_bytes > 0 ? &holes : &idle) +=
            page_bytes - page->usable_bytes;
    }
    munmap(pages, page_places * sizeof *pages);
    munmap(blocks, block_count * sizeof *blocks);
    size_t rss = rss_bytes();
    /* A stream would allocate, and so could make the allocator purge. */
    char text[256];
    int length = snprintf(
        text, sizeof text,
        "{\"rss_bytes\": %zu, \"live_bytes\": %zu, \"rounding_bytes\": "
        "%zu, \"holes_bytes\": %zu, "
        "\"idle_bytes\": %zu, \"other_bytes\": %zu}\n",
        rss, live, rounding, holes, idle, rss - live - rounding - holes - idle);
    if (write(open("truth.json", O_WRONLY | O_CREAT | O_TRUNC, 0666), text,
              (size_t)length) != length)
        abort();
}

static void outlive_brief_children(void)
{
    for (useconds_t i = 1; i <= 3; i++) {
        if (fork() == 0) {
            usleep(i * 4000);
            _exit(0);
        }
    }
    while (wait(NULL) > 0) {
    }
}

int main(int argc, char **argv)
{
    static const struct shape shapes[] = {{"dense", 256, 1},
                                          {"sparse", 256, 12},
                                          {"dropped", 32 * KIB, 64},
                                          {"mapped", 256, 1},
                                          {"awkward", 1025, 1}};
    for (size_t i = 0; argc > 2 && i < COUNT_OF(shapes); i++)
        if (strcmp(argv[1], shapes[i].name) == 0)
            shape = shapes[i];
    if (!shape.name)
        return 2;
    int64_t start_ns = clock_now_ns();
    variant = argc > 3 ? argv[3] : "";
    size_t bytes = strtoul(argv[2], NULL, 10) * MIB;
    page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    page_places = 8 * (bytes + 16 * MIB) / page_bytes;
    pages = map(page_places * sizeof *pages);
    if (strcmp(shape.name, "mapped") == 0) {
        memset(map(bytes), 1, bytes);
        bytes /= 16;
    }
    block_count = bytes / shape.block_bytes;
    blocks = map(block_count * sizeof *blocks);
    for (int i = 0; strcmp(variant, "untouched") == 0 && i < 16; i++)
        note_block(malloc(bytes / 16), bytes / 16, true);
    fill();
    for (size_t i = 0; i < block_count; i++) {
        note_block(blocks[i], shape.block_bytes, is_kept(i));
        if (!is_kept(i))
            free(blocks[i]);
    }
    if (strcmp(variant, "huge") == 0)
        make_huge();
    write_truth();
    for (int i = 0; strcmp(variant, "fork") == 0 && i < 2; i++)
        if (fork() < 0)
            return 1;
    while (strcmp(variant, "forking") == 0)
        outlive_brief_children();
    if (!getenv("LAYOUT_ENDS"))
        pause();
    struct timespec rest =
        clock_timespec(3 * (clock_now_ns() - start_ns) + 300 * MS_NS);
    return nanosleep(&rest, NULL);
}
