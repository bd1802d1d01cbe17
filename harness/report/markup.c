#include "harness/report/markup.h"

#include <ctype.h>
#include <string.h>

void markup_text(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(iscntrl((unsigned char)*text) ? ' ' : *text, out);
    }
}

void markup_element(FILE *out, const char *tag, const char *text)
{
    if (!text)
        return;
    fprintf(out, "<%s>", tag);
    markup_text(out, text);
    fprintf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}
