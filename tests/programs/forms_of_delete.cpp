/* Makes and frees three blocks of 777 bytes, each by another form. A library
 * must define `made`, and an operator new that counts in it. */
#include <new>

extern int made;

int main()
{
    std::align_val_t wide{64};
    operator delete(operator new(777, std::nothrow), std::nothrow);
    operator delete[](operator new[](777, wide), wide, std::nothrow);
    operator delete(operator new(777), 777);
    return made != 2;
}
