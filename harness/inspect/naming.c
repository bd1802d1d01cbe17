#include "harness/inspect/naming.h"

#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/text.h"
#include "harness/resolve/install.h"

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

static char *next_part(char **rest)
{
    const char *part = strsep(rest, "\t\n");
    return part && *part ? text_copy(part) : NULL;
}

void naming_name_all(const char *const *stacks, size_t count,
                     struct site *sites)
{
    FILE *questions = open_scratch(), *answers = open_scratch();
    for (size_t i = 0; questions && i < count; i++)
        fprintf(questions, "%s\n", stacks[i]);
    if (questions && answers && count > 0)
        run_symbolizer(questions, answers);
    for (size_t i = 0; i < count; i++) {
        char *answer = NULL; /* "FUNCTION <tab> LOCATION <tab> CALLERS" */
        if (!answers || getline(&answer, &(size_t){0}, answers) <= 1) {
            free(answer);
            answer = answer_by_offset(stacks[i]);
        }
        char *rest = answer;
        sites[i].function = next_part(&rest);
        sites[i].location = next_part(&rest);
        sites[i].callers = next_part(&rest);
        free(answer);
    }
    if (questions)
        fclose(questions);
    if (answers)
        fclose(answers);
}
