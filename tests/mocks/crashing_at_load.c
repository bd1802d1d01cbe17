#include "tests/mocks/mock.h"

__attribute__((constructor)) static void crash(void)
{
    abort();
}
