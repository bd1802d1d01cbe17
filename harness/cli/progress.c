#include "harness/cli/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "harness/base/clock.h"

#define DRAW_INTERVAL_NS (500 * MS_NS)
#define ERASE_LINE "\r\033[K"

void progress_init(struct progress *progress, bool quiet)
{
    *progress =
        (struct progress){.enabled = !quiet && isatty(STDERR_FILENO) &&
                                     !text_equal(getenv("TERM"), "dumb")};
}

bool progress_is_due(struct progress *progress)
{
    int64_t now_ns = clock_now_ns();
    if (!progress->enabled || now_ns < progress->next_draw_ns)
        return false;
    progress->next_draw_ns = now_ns + DRAW_INTERVAL_NS;
    return true;
}

static struct brief show_time(int64_t ns)
{
    int64_t seconds = GREATER(ns, 0) / SECOND_NS + 1;
    return brief_format("%" PRId64 ":%02" PRId64, seconds / 60, seconds % 60);
}

char *progress_describe(const struct session *session,
                        const struct bench_case *running)
{
    int64_t done = session->forks_run, planned = session->forks_planned,
            elapsed_ns = session_elapsed_ns(session);
    char *line = text_format("fork %" PRId64, done + 1);
    if (planned > done)
        text_append(&line, "", " of %" PRId64, planned);
    int64_t at_last_fork_ns = session->result->elapsed_ns;
    int64_t total_ns = planned > done && done > 0
                           ? (int64_t)((double)at_last_fork_ns / (double)done *
                                       (double)planned)
                           : INT64_MAX;
    if (session->time_limit_ns && session->time_limit_ns < total_ns)
        text_append(&line, ", ", "at most %s left",
                    show_time(session->time_limit_ns - elapsed_ns).text);
    else if (total_ns < INT64_MAX)
        text_append(&line, ", ", "about %s left",
                    show_time(total_ns - elapsed_ns).text);
    if (session->still_in)
        text_append(&line, "; ", "still in: %s", session->still_in);
    else
        text_append(&line, ": ", "%s on %s", running->workload, running->label);
    return line;
}

void progress_draw(struct progress *progress, const char *line)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    size_t columns = size.ws_col > 1 ? size.ws_col : 80;
    fprintf(stderr, ERASE_LINE "%.*s",
            (int)text_prefix_bytes(line, columns - 1), line);
    progress->visible = true;
}

void progress_clear(struct progress *progress)
{
    if (progress->visible)
        fputs(ERASE_LINE, stderr);
    progress->visible = false;
}
