#include "harness/checker/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "harness/base/record.h"

static void say(const char *kind, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

static void say(const char *kind, const char *format, va_list args)
{
    int saved_errno = errno;
    char text[400];
    vsnprintf(text, sizeof text, format, args);
    record_add("%s\t%s", kind, text);
    record_flush();
    errno = saved_errno;
}

void check_doing(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("doing", format, args);
    va_end(args);
}

void check_note(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("note", format, args);
    va_end(args);
}

void check_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("broken", format, args);
    va_end(args);
    _exit(0);
}

void check_skip(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("skipped", format, args);
    va_end(args);
    _exit(0);
}

void *check_given(void *block, const char *call, size_t bytes)
{
    if (!block)
        check_fail("%s gave null for %zu bytes", call, bytes);
    return block;
}

static unsigned char pattern(size_t at, unsigned salt)
{
    return (unsigned char)((at + salt) % 251 + 1);
}

void check_fill(void *block, size_t bytes, unsigned salt)
{
    for (size_t at = 0; at < bytes; at++)
        ((unsigned char *)block)[at] = pattern(at, salt);
}

bool check_holds(const void *block, size_t bytes, unsigned salt)
{
    size_t at = 0;
    while (at < bytes &&
           ((const unsigned char *)block)[at] == pattern(at, salt))
        at++;
    return at == bytes;
}

size_t check_opaque_size(size_t bytes)
{
    __asm__ volatile("" : "+r"(bytes));
    return bytes;
}

void *check_opaque(void *block)
{
    __asm__ volatile("" : "+r"(block) : : "memory");
    return block;
}

size_t check_next_size(size_t bytes)
{
    size_t next = bytes + 1 + (bytes < 4 * KIB ? bytes / 64 : bytes / 2);
    return next <= 4 * MIB ? next : 0;
}
