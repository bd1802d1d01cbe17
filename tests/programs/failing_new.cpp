/* A plug-in for failing_calls.c. */
#include <new>

static void *volatile last;

extern "C" int new_fails_well(std::size_t bytes)
{
    try {
        last = operator new(bytes);
    } catch (const std::bad_alloc &) {
        last = operator new[](bytes, std::nothrow);
        return !last;
    }
    return 0;
}
