#include "harness/cli/board_link.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/remote/transport.h"
#include "harness/report/report.h"

void board_link_open(void)
{
    /* An old adb gives a terminal, whose echo would break into a result. */
    struct termios terminal;
    if (tcgetattr(STDIN_FILENO, &terminal) == 0) {
        terminal.c_lflag &= ~(tcflag_t)ECHO;
        tcsetattr(STDIN_FILENO, TCSANOW, &terminal);
    }
}

static bool host_wants_more(void)
{
    static int64_t heard_ns;
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) <= 0)
        return !heard_ns || clock_now_ns() - heard_ns < TRANSPORT_SILENCE_NS;
    char words[256];
    ssize_t got = read(STDIN_FILENO, words, sizeof words);
    heard_ns = clock_now_ns();
    return got > 0 && !memchr(words, TRANSPORT_STOP[0], (size_t)got);
}

void board_link_send_progress(const char *line)
{
    printf(BOARD_LINK_PROGRESS "%s\n", line);
    fflush(stdout);
    if (!host_wants_more())
        raise(SIGINT);
}

void board_link_send_result(const struct result *result)
{
    fputs(BOARD_LINK_RESULT, stdout);
    report_dump_json(stdout, shape_to_json(&result_shape, result),
                     JSON_COMPACT);
    fflush(stdout);
}
