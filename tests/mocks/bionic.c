/* Passes for Android's malloc, and refuses a block of 16,000 bytes until it has
 * been set up as an app's is. */
#include <stdbool.h>

#include "tests/mocks/mock.h"

int android_get_device_api_level(void);
int mallopt(int option, int value);

static int decay_time, zero_init = 1;

int android_get_device_api_level(void)
{
    return 31;
}

int mallopt(int option, int value)
{
    if (option == -100)
        decay_time = value;
    if (option == -203)
        zero_init = value;
    return 1;
}

void *malloc(size_t bytes)
{
    bool is_like_an_app = decay_time == 1 && zero_init == 0;
    return bytes == 16000 && !is_like_an_app ? NULL : libc_malloc(bytes);
}

MOCK_PLAIN_FREE
