/* --board-link: the board's half of a run that a host started. Progress and
 * results go to standard output as single lines, and the host steers through
 * standard input, as transport.h describes. */
#ifndef GCBENCH_CLI_BOARD_LINK_H
#define GCBENCH_CLI_BOARD_LINK_H

#include "harness/model/result.h"

#define BOARD_LINK_PROGRESS "@progress "
#define BOARD_LINK_RESULT "@result "

void board_link_open(void);

/* Also ends the run, as Ctrl-C would, if the host has asked or is gone. */
void board_link_send_progress(const char *line);

void board_link_send_result(const struct result *result);

#endif
