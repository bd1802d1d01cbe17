/* Prints one line of `make bench`, and exits 1 if its target is missed, which
 * it is when the whole 95% interval lies past it.
 *
 *     judge TITLE ratio|mean UNIT at-most|at-least TARGET
 *
 * Each line of input holds two numbers for a ratio, or one for a mean. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/stats/summary.h"

#define CONFIDENCE 0.95

int main(int argc, char **argv)
{
    enum { TITLE = 1, KIND, UNIT, SIDE, TARGET, COUNT };
    if (argc != COUNT)
        return 2;
    bool is_ratio = text_equal(argv[KIND], "ratio");
    double *values = NULL;
    size_t count = 0;
    for (char line[256], *rest; fgets(line, sizeof line, stdin);) {
        double first = strtod(line, &rest);
        *APPEND(values, count) =
            is_ratio ? log(first / strtod(rest, NULL)) : first;
    }
    struct summary summary = summary_of(values, count, CONFIDENCE);
    struct ratio figure =
        is_ratio ? ratio_of_logs(values, count, CONFIDENCE)
                 : (struct ratio){summary.mean, summary.mean - summary.error,
                                  summary.mean + summary.error, summary.n};
    free(values);

    double target = strtod(argv[TARGET], NULL);
    bool at_most = text_equal(argv[SIDE], "at-most");
    bool missed =
        summary.n < 2 || (at_most ? figure.low > target : figure.high < target);
    bool met = at_most ? figure.high <= target : figure.low >= target;
    printf("%-38s %7.4g%s (%.4g to %.4g) %s %s%s: %s\n", argv[TITLE],
           figure.value, argv[UNIT], figure.low, figure.high,
           at_most ? "<=" : ">=", argv[TARGET], argv[UNIT],
           missed ? "MISSED"
           : met  ? "met"
                  : "within noise");
    return missed;
}
