#include "harness/base/suggest.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 63 };

static int fold(char letter)
{
    return letter == '_' ? '-' : tolower((unsigned char)letter);
}

/* The fewest letters to add, drop, change or swap with a neighbour. */
static size_t distance_between(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b);
    if (a_length > LONGEST_NAME || b_length > LONGEST_NAME)
        return SIZE_MAX;
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int least = (int)GREATER(i, j);
            if (i > 0 && j > 0) {
                least = LESSER(cost[i - 1][j], cost[i][j - 1]) + 1;
                least = LESSER(least, cost[i - 1][j - 1] +
                                          (fold(a[i - 1]) != fold(b[j - 1])));
            }
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                least = LESSER(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)least;
        }
    }
    return cost[a_length][b_length];
}

void suggest_offer(struct suggestion *suggestion, const char *name)
{
    size_t length = strlen(suggestion->typed);
    size_t most = LESSER(length / 3, 2);
    size_t distance = distance_between(suggestion->typed, name);
    if (distance <= most &&
        (!suggestion->name || distance < suggestion->distance)) {
        suggestion->name = name;
        suggestion->distance = distance;
    }
}

bool suggest_in_error(const struct suggestion *suggestion, struct error *err)
{
    struct error before = *err;
    if (suggestion->name)
        error_set(err, "%s; did you mean %s?", before.text, suggestion->name);
    return false;
}
