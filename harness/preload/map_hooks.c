#include "harness/preload/map_hooks.h"

#include <pthread.h>
#include <stdarg.h>
#include <sys/mman.h>

#include "harness/preload/allocating.h"
#include "harness/preload/find_object.h"
#include "harness/preload/page_table.h"
#include "harness/preload/sampler.h"

typedef void *thread_function(void *argument);

static struct {
    void *(*mmap)(void *hint, size_t bytes, int access, int flags, int fd,
                  int64_t offset);
    int (*munmap)(void *start, size_t bytes);
    void *(*mremap)(void *start, size_t old_bytes, size_t bytes, int flags,
                    ...);
    void *(*sbrk)(intptr_t bytes);
} next;

const char *map_hooks_collector;

void map_hooks_bind(void)
{
    any_function wide = preload_next("mmap64");
    if (!wide)
        dlerror();
    next.mmap = (void *(*)(void *, size_t, int, int, int, int64_t))(
        wide ? wide : preload_next("mmap"));
    next.munmap = (int (*)(void *, size_t))preload_next("munmap");
    next.mremap =
        (void *(*)(void *, size_t, size_t, int, ...))preload_next("mremap");
    next.sbrk = (void *(*)(intptr_t))preload_next("sbrk");
}

static enum page_owner owner_by(const void *caller)
{
    if (hooks_are_in_allocator || hooks_is_allocators(caller))
        return OWNER_ALLOCATOR;
    const char *file = map_hooks_collector ? find_object_name(caller) : NULL;
    return file && strstr(file, map_hooks_collector) ? OWNER_COLLECTOR
                                                     : OWNER_PROGRAM;
}

static void sample(uintptr_t start, size_t bytes, enum sample_kind kind,
                   const void *caller)
{
    size_t cell = sampler_cell(caller, bytes);
    sampler_forget(start);
    if (sampler_is_due(cell))
        sampler_take(cell, start,
                     (struct tracking_sample){
                         .bytes = bytes, .usable_bytes = bytes, .kind = kind});
}

/* A map that replaces part of another is not sampled, since that one was. */
static void *note_map(void *start, size_t bytes, bool is_fresh,
                      const void *caller)
{
    if (!TABLES || start == MAP_FAILED)
        return start;
    enum page_owner owner = owner_by(caller);
    page_table_set_owner((uintptr_t)start, bytes, owner);
    if (owner == OWNER_PROGRAM && is_fresh)
        sample((uintptr_t)start, bytes, SAMPLE_MAP, caller);
    return start;
}

static void *map(void *hint, size_t bytes, int access, int flags, int fd,
                 int64_t offset, const void *caller)
{
    hooks_bind();
    return note_map(next.mmap(hint, bytes, access, flags, fd, offset), bytes,
                    !(flags & MAP_FIXED), caller);
}

/* Only on glibc does the plain one take a narrow offset. */
#ifdef __GLIBC__
typedef long plain_offset;
#else
typedef int64_t plain_offset;
#endif

HOOK(void *, mmap, "mmap", void *hint, size_t bytes, int access, int flags,
     int fd, plain_offset offset)
{
    return map(hint, bytes, access, flags, fd, offset, CALLER);
}

HOOK(void *, mmap64, "mmap64", void *hint, size_t bytes, int access, int flags,
     int fd, int64_t offset)
{
    return map(hint, bytes, access, flags, fd, offset, CALLER);
}

/* Beforehand, since another thread may then be given the same addresses. */
HOOK(int, munmap, "munmap", void *start, size_t bytes)
{
    if (hooks_bind() && TABLES) {
        page_table_set_owner((uintptr_t)start, bytes, OWNER_UNKNOWN);
        sampler_forget((uintptr_t)start);
    }
    return next.munmap(start, bytes);
}

HOOK(void *, mremap, "mremap", void *start, size_t old_bytes, size_t bytes,
     int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *target = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);
    if (hooks_bind() && TABLES)
        sampler_forget((uintptr_t)start);
    return note_map(next.mremap(start, old_bytes, bytes, flags, target), bytes,
                    true, CALLER);
}

HOOK(void *, sbrk, "sbrk", intptr_t bytes)
{
    hooks_bind();
    void *start = next.sbrk(bytes);
    return bytes > 0 ? note_map(start, (size_t)bytes, true, CALLER) : start;
}

static size_t stack_bytes(const pthread_attr_t *attributes)
{
    pthread_attr_t defaults;
    size_t bytes = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &bytes);
    pthread_attr_destroy(&defaults);
    return bytes;
}

/* glibc and musl both keep a thread's record at the top of its stack, and its
 * pthread_t is the address of that. */
HOOK(int, pthread_create, "pthread_create", pthread_t *thread,
     const pthread_attr_t *attributes, thread_function *function,
     void *argument)
{
    static int (*create)(pthread_t *, const pthread_attr_t *, thread_function *,
                         void *);
    if (!create)
        create = (__typeof__(create))preload_next("pthread_create");
    size_t bytes = stack_bytes(attributes);
    int failure = create(thread, attributes, function, argument);
    if (failure || !TABLES)
        return failure;
    /* The thread may have freed that place by now, and left anything there. */
    uintptr_t id = (uintptr_t)*thread,
              top = (id / TRACKING_PAGE_BYTES + 1) * TRACKING_PAGE_BYTES;
    if (top > bytes && id % sizeof(void *) == 0 &&
        id / TRACKING_LEAF_BYTES < TRACKING_LEAF_PLACES) {
        page_table_set_owner(top - bytes, bytes, OWNER_STACK);
        sample(top - bytes, bytes, SAMPLE_STACK, CALLER);
    }
    return 0;
}
