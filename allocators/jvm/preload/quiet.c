/* Preloaded into a Java program. The JVM prints a notice of the variable by
 * which gcbench gives it flags, and that would change the program's output. */
#include <stdarg.h>
#include <stdio.h>

#include "allocators/proof.h"
#include "harness/preload/preload.h"

static bool is_notice(const char *format, va_list arguments)
{
    if (strcmp(format, "Picked up %s: %s\n") != 0)
        return false;
    va_list copy;
    va_copy(copy, arguments);
    bool is_ours = strcmp(va_arg(copy, const char *), "_JAVA_OPTIONS") == 0;
    va_end(copy);
    return is_ours;
}

HOOK(int, vfprintf, "vfprintf", FILE *stream, const char *format,
     va_list arguments)
{
    static __typeof__(&hooked_vfprintf) next;
    if (!next)
        next = (__typeof__(next))preload_next("vfprintf");
    return is_notice(format, arguments) ? 0 : next(stream, format, arguments);
}

/* What a build with _FORTIFY_SOURCE calls in its place. */
HOOK(int, checked_vfprintf, "__vfprintf_chk", FILE *stream, int level,
     const char *format, va_list arguments)
{
    static __typeof__(&hooked_checked_vfprintf) next;
    if (!next)
        next = (__typeof__(next))preload_next("__vfprintf_chk");
    return is_notice(format, arguments)
               ? 0
               : next(stream, level, format, arguments);
}
