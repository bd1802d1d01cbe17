/* Once a program is under way, it changes a letter of text in some blocks that
 * are still in use. That seldom crashes, so only the program's output shows it.
 */
#include "tests/mocks/mock.h"

enum { TEXT_BYTES = 64, RUN_BYTES = 24 };
static _Thread_local char *last __attribute__((tls_model("initial-exec")));

static bool is_text(const char *start)
{
    size_t length = 0;
    while (length < RUN_BYTES &&
           (start[length] == ' ' ||
            (start[length] >= 'a' && start[length] <= 'z')))
        length++;
    return length == RUN_BYTES;
}

void *malloc(size_t bytes)
{
    if (mock_is_due() && last && is_text(last + 32))
        last[40] = 'Q';
    char *block = libc_malloc(bytes);
    last = bytes >= TEXT_BYTES && bytes < 512 ? block : NULL;
    return block;
}

void *realloc(void *block, size_t bytes)
{
    last = NULL;
    return libc_realloc(block, bytes);
}

void free(void *block)
{
    if (block == last)
        last = NULL;
    libc_free(block);
}
