#include "harness/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void compose(struct error *err, const char *format, va_list args,
                    const char *separator, const char *tail)
{
    vsnprintf(err->text, sizeof err->text, format, args);
    size_t used = strlen(err->text);
    snprintf(err->text + used, sizeof err->text - used, "%s%s", separator,
             tail);
}

bool error_set(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    compose(err, format, args, "", "");
    va_end(args);
    return false;
}

bool error_errno(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    compose(err, format, args, ": ", strerror(errno));
    va_end(args);
    return false;
}

bool error_prefix(struct error *err, const char *format, ...)
{
    struct error cause = *err;
    va_list args;
    va_start(args, format);
    compose(err, format, args, "", cause.text);
    va_end(args);
    return false;
}
