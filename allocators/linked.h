/* Finds a collector that the user's program has linked by itself. For the
 * witness, which runs inside that program. */
#ifndef GCBENCH_ALLOCATORS_LINKED_H
#define GCBENCH_ALLOCATORS_LINKED_H

#include "allocators/proof.h"

typedef void linked_sender(const char *format, ...);

struct linked_collector {
    const char *backend; /* Its backend's name. */
    const char *library; /* As people know it. */
    const char *marker;  /* A function that only this library defines. */
    any_function found;  /* That function; NULL unless this process has it. */

    /* A runtime has none of these, since its log says it all. */
    void (*listen)(void); /* Sends each of its pauses from now on. */
    void (*send_version)(any_function marker, linked_sender *send);
    void (*send_settings)(linked_sender *send); /* As they are now. */
};

/* Weak, since a dlsym that fails allocates in the program's heap. */
#define LINKED_MARKER(name)                                                    \
    __asm__(name) __attribute__((weak, visibility("default")))
void linked_libgc_marker(void) LINKED_MARKER("GC_get_version");
void linked_jvm_marker(void) LINKED_MARKER("JLI_Launch");

void linked_listen_to_libgc(void);

static inline void linked_send_libgc_version(any_function marker,
                                             linked_sender *send)
{
    unsigned version = ((unsigned (*)(void))marker)();
    send("fact\tversion=%u.%u.%u", version >> 16, (version >> 8) & 0xff,
         version & 0xff);
}

static inline void linked_send_libgc_settings(linked_sender *send)
{
    int (*helpers)(void) = (int (*)(void))proof_lookup("GC_get_parallel");
    int (*is_incremental)(void) =
        (int (*)(void))proof_lookup("GC_is_incremental_mode");
    size_t (*divisor)(void) =
        (size_t(*)(void))proof_lookup("GC_get_free_space_divisor");
    if (helpers && is_incremental && divisor)
        send("setting\tmarkers=%d\tincremental=%d\tfree-space-divisor=%zu",
             helpers() + 1, is_incremental(), divisor());
}

/* A malloc with ways in of its own. The helper entries-NAME.so covers them, and
 * is preloaded only beside that malloc, since programs look for such functions
 * to learn which one they have. */
struct linked_entries {
    const char *name, *marker;
};

static const struct linked_entries linked_entries[] = {
    {"jemalloc", "sdallocx"}, {"mimalloc", "mi_free"}, {"tcmalloc", "tc_free"}};

/* True of the names of all their entries that a program calls. */
static inline bool linked_may_be_entry(const char *name)
{
    return strstr(name, "allocx") || strncmp(name, "mi_", 3) == 0 ||
           strncmp(name, "tc_", 3) == 0;
}

/* Up to a row with no backend. */
static inline const struct linked_collector *linked_collectors(void)
{
    static const struct linked_collector all[] = {
        {"bdwgc", "libgc", "GC_get_version", linked_libgc_marker,
         linked_listen_to_libgc, linked_send_libgc_version,
         linked_send_libgc_settings},
        {"jvm", "a JVM", "JLI_Launch", linked_jvm_marker},
        {0}};
    return all;
}

#endif
