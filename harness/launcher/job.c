#include "harness/launcher/job.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

char *job_next(const struct job *job, const char *key, size_t *at)
{
    size_t length = strlen(key);
    while (job->words[*at] && strcmp(job->words[*at], "--") != 0) {
        char *word = job->words[(*at)++];
        if (strncmp(word, key, length) == 0 && word[length] == '=')
            return word + length + 1;
    }
    return NULL;
}

static const char *text_of(const struct job *job, const char *key)
{
    return job_next(job, key, &(size_t){0});
}

static long number_of(const struct job *job, const char *key)
{
    const char *text = text_of(job, key);
    return text ? strtol(text, NULL, 10) : 0;
}

void job_parse(struct job *job, char **argv)
{
    *job = (struct job){.words = argv + 1, .command = argv + 1};
    while (*job->command && strcmp(*job->command, "--") != 0)
        job->command++;
    if (!*job->command || !*++job->command)
        record_fail("refused", "this program is started by gcbench");
    job->warmup = number_of(job, "warmup");
    job->iterations = number_of(job, "iterations");
    job->ready_limit_ms = number_of(job, "ready-limit-ms");
    job->runs_until_told = number_of(job, "until-told");
    job->repeats_load = number_of(job, "repeats-load");
    job->measures_settling = number_of(job, "measures-settling");
    job->shows_output = number_of(job, "show-output");
    job->ignores_failure = number_of(job, "ignore-failure");
    job->watch = (enum watch_level)number_of(job, "watch");
    job->has_own_tmpdir = number_of(job, "own-tmpdir");
    job->settling_limit_ms = number_of(job, "settling-limit-ms");
    job->prepare = text_of(job, "prepare");
    job->conclude = text_of(job, "conclude");
    job->ready = text_of(job, "ready");
    job->load = text_of(job, "load");
    if (number_of(job, "check-output") && !(job->checked_output = tmpfile()))
        record_fail("crashed", "cannot make a file in /tmp for --check-output");
    if (job->checked_output)
        fcntl(fileno(job->checked_output), F_SETFD, FD_CLOEXEC);
}

/* From 126 up, a shell says that a command could not start, or was killed. */
bool job_accepts(const struct job *job, int status)
{
    enum { FIRST_SHELL_STATUS = 126 };
    return status == 0 || (job->ignores_failure && WIFEXITED(status) &&
                           WEXITSTATUS(status) < FIRST_SHELL_STATUS);
}

void job_unblock_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}
