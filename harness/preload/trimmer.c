/* Preloaded to try a change of code: a thread that calls malloc_trim several
 * times a second. */
#include "allocators/proof.h"
#include "harness/preload/periodic.h"

static any_function trim;

static void trim_now(void)
{
    ((int (*)(size_t))trim)(0);
}

__attribute__((constructor)) static void start(void)
{
    trim = proof_lookup("malloc_trim");
    if (trim)
        periodic_start(trim_now, 200 * MS_NS);
}
