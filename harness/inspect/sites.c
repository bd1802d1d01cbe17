#include "harness/inspect/sites.h"

#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/resolve/install.h"

/* Growth counts if it is this many deviations of the sampling. */
#define SURE_DEVIATIONS 2.5
enum { MOST_SITES = 10, LEAST_SHARE_DIVISOR = 50 };

/* Between two snapshots: of one stack, and then of one function. */
struct growth {
    uint32_t stack;
    double bytes, usable_bytes, variance, last_bytes;
    char *answer; /* "FUNCTION <tab> LOCATION <tab> CALLERS" */
};

/* The one nearest a third of the way to `last`, by when a program has settled.
 */
static const struct snapshot *first_settled(const struct stacks *stacks,
                                            const struct snapshot *last)
{
    const struct snapshot *best = stacks->snapshots;
    for (const struct snapshot *at = best; at < last; at++)
        if (llabs(at->at_ns - last->at_ns / 3) <
            llabs(best->at_ns - last->at_ns / 3))
            best = at;
    return best;
}

static void add_snapshot(struct growth *growths,
                         const struct snapshot *snapshot, double sign)
{
    for (const struct stack_load *load = snapshot->loads;
         load < snapshot->loads + snapshot->load_count; load++) {
        struct growth *growth = &growths[load->stack];
        growth->bytes += sign * load->bytes;
        growth->usable_bytes += sign * load->usable_bytes;
        growth->variance += load->variance;
        growth->last_bytes += sign > 0 ? load->bytes : 0;
    }
}

static FILE *open_scratch(void)
{
    int fd = memfd_create("stacks", MFD_CLOEXEC);
    return fd >= 0 ? fdopen(fd, "w+") : NULL;
}

/* With no environment, so that libdw asks no server for debug information. */
static void run_symbolizer(FILE *questions, FILE *answers)
{
    char *helper = install_helper("symbolizer"), *argv[] = {helper, NULL},
         *env[] = {NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(questions), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(answers), STDOUT_FILENO);
    rewind(questions);
    pid_t pid;
    if (posix_spawn(&pid, helper, &actions, NULL, argv, env) == 0)
        waitpid(pid, NULL, 0);
    rewind(answers);
    posix_spawn_file_actions_destroy(&actions);
    free(helper);
}

static char *answer_by_offset(const char *stack)
{
    if (!*stack)
        return text_copy("code outside any file\t\t");
    char *frame = text_format("%.*s", (int)strcspn(stack, "\t"), stack);
    char *answer = text_format("%s+0x%llx\t\t", text_file_name(frame),
                               strtoull(frame, NULL, 16) - 1);
    free(frame);
    return answer;
}

static void name_all(struct growth *growths, size_t count,
                     const struct stacks *stacks)
{
    FILE *questions = open_scratch(), *answers = open_scratch();
    for (size_t i = 0; questions && i < count; i++)
        fprintf(questions, "%s\n", stacks->texts.items[growths[i].stack]);
    if (questions && answers)
        run_symbolizer(questions, answers);
    for (size_t i = 0; i < count; i++) {
        size_t capacity = 0;
        if (!answers || getline(&growths[i].answer, &capacity, answers) <= 1) {
            free(growths[i].answer);
            growths[i].answer =
                answer_by_offset(stacks->texts.items[growths[i].stack]);
        }
    }
    if (questions)
        fclose(questions);
    if (answers)
        fclose(answers);
}

static int compare_functions(const struct growth *a, const struct growth *b)
{
    size_t a_length = strcspn(a->answer, "\t"),
           b_length = strcspn(b->answer, "\t");
    return a_length != b_length ? ORDER(a_length, b_length)
                                : strncmp(a->answer, b->answer, a_length);
}

static int most_growth_first(const void *left, const void *right)
{
    return ORDER(((const struct growth *)right)->bytes,
                 ((const struct growth *)left)->bytes);
}

static int by_function_then_growth(const void *left, const void *right)
{
    int order = compare_functions(left, right);
    return order != 0 ? order : most_growth_first(left, right);
}

/* Each function keeps the answer of its stack that grew most. Returns their
 * number. */
static size_t merge_by_function(struct growth *growths, size_t count)
{
    qsort(growths, count, sizeof *growths, by_function_then_growth);
    size_t merged = 0;
    for (size_t i = 0; i < count; i++) {
        if (merged == 0 ||
            compare_functions(&growths[merged - 1], &growths[i]) != 0) {
            growths[merged++] = growths[i];
            continue;
        }
        struct growth *sum = &growths[merged - 1];
        sum->bytes += growths[i].bytes;
        sum->usable_bytes += growths[i].usable_bytes;
        sum->variance += growths[i].variance;
        sum->last_bytes += growths[i].last_bytes;
        free(growths[i].answer);
    }
    qsort(growths, merged, sizeof *growths, most_growth_first);
    return merged;
}

static char *next_part(char **rest)
{
    const char *part = strsep(rest, "\t\n");
    return part && *part ? text_copy(part) : NULL;
}

static void add_sites(struct fork *fork, const struct growth *growths,
                      size_t count, double seconds)
{
    double bytes = 0, usable_bytes = 0;
    for (const struct growth *growth = growths;
         growth < growths + count && fork->site_count < MOST_SITES; growth++) {
        if (growth->bytes <= SURE_DEVIATIONS * sqrt(growth->variance) ||
            growth->bytes < bytes / LEAST_SHARE_DIVISOR)
            continue;
        bytes += growth->bytes;
        usable_bytes += growth->usable_bytes;
        char *rest = growth->answer;
        struct site *site = APPEND(fork->sites, fork->site_count);
        site->function = next_part(&rest);
        site->location = next_part(&rest);
        site->callers = next_part(&rest);
        site->growth_bytes_per_second = growth->bytes / seconds;
        site->live_bytes = llround(growth->last_bytes);
    }
    if (bytes > 0)
        fork->rounding = usable_bytes / bytes;
}

void sites_find(struct fork *fork, const struct stacks *stacks)
{
    if (stacks->snapshot_count < 3)
        return;
    /* The very last may have caught the program freeing all on its way out. */
    const struct snapshot *last =
        &stacks->snapshots[stacks->snapshot_count - 1];
    if (last->total_bytes < last[-1].total_bytes / 2)
        last--;
    const struct snapshot *first = first_settled(stacks, last);

    struct growth *growths = memory_new(stacks->texts.count, sizeof *growths);
    add_snapshot(growths, first, -1);
    add_snapshot(growths, last, 1);
    size_t count = 0;
    for (uint32_t i = 0; i < stacks->texts.count; i++) {
        growths[i].stack = i;
        if (growths[i].bytes != 0)
            growths[count++] = growths[i];
    }
    name_all(growths, count, stacks);
    count = merge_by_function(growths, count);
    add_sites(fork, growths, count,
              (double)(last->at_ns - first->at_ns) / (double)SECOND_NS);
    for (size_t i = 0; i < count; i++)
        free(growths[i].answer);
    free(growths);
}
