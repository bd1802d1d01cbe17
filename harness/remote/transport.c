#include "harness/remote/transport.h"

#include <ctype.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/memory.h"
#include "harness/process/interrupt.h"
#include "harness/program/check.h"

enum { POLL_MS = 100, READ_BYTES = 1 << 16, NO_INPUT = -1 };

bool transport_init(struct transport *transport, const char *target,
                    struct error *err)
{
    const char *colon = strchr(target, ':'),
               *address = colon ? colon + 1 : NULL;
    bool three_letters = strcspn(target, ":") == 3;
    *transport = (struct transport){
        .is_adb = three_letters && strncasecmp(target, "adb", 3) == 0};
    bool is_ssh =
        three_letters && strncasecmp(target, "ssh", 3) == 0 && address;
    if (!(is_ssh || transport->is_adb) ||
        (address && (!*address || *address == '-')))
        return error_set(
            err,
            "--target: expected ssh:DESTINATION, adb or adb:SERIAL, not '%s'",
            target);
    words_add(&transport->command, is_ssh ? "ssh" : "adb");
    char *program = program_find(transport->command.items[0]);
    bool is_installed = program != NULL;
    free(program);
    if (!is_installed)
        return error_set(
            err, "--target: %s is not on PATH; install the package %s",
            transport->command.items[0], is_ssh ? "openssh-client" : "adb");
    if (address && transport->is_adb)
        words_add(&transport->command, "-s");
    if (address)
        words_add(&transport->command, "%s", address);
    return true;
}

/* It stays in the terminal's process group, so that it can ask for a password,
 * but ignores Ctrl-C, so that the board's last result can still arrive. */
static pid_t start(char **argv, int input_fd, int output_fd)
{
    pid_t pid = fork();
    if (pid != 0)
        return pid;
    signal(SIGINT, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(input_fd == NO_INPUT ? open("/dev/null", O_RDONLY) : input_fd,
         STDIN_FILENO);
    dup2(output_fd, STDOUT_FILENO);
    execvp(argv[0], argv);
    perror(argv[0]);
    _exit(127);
}

struct conversation {
    void (*on_line)(void *context, char *line);
    void *context;
    char *text;
    size_t bytes;
    int status;
    int64_t heard_ns; /* 0 until the board first speaks. */
};

static bool listen_once(struct conversation *talk, int fd)
{
    talk->text = memory_checked(realloc(talk->text, talk->bytes + READ_BYTES));
    ssize_t got = read(fd, talk->text + talk->bytes, READ_BYTES);
    if (got <= 0)
        return false;
    char *line = talk->text, *fresh = line + talk->bytes, *end = fresh + got,
         *newline;
    for (; (newline = memchr(fresh, '\n', (size_t)(end - fresh)));
         line = fresh = newline + 1) {
        *newline = '\0';
        line[strcspn(line, "\r")] = '\0';
        if (text_starts_with(line, "@exit "))
            talk->status = (int)strtol(line + strlen("@exit "), NULL, 10);
        else if (talk->on_line)
            talk->on_line(talk->context, line);
    }
    talk->bytes = (size_t)(end - line);
    memmove(talk->text, line, talk->bytes);
    talk->heard_ns = clock_now_ns();
    return true;
}

/* Returns whether the other side finished by itself. */
static bool follow(struct conversation *talk, int output_fd, int steering_fd)
{
    int64_t next_word_ns = 0, give_up_ns = INT64_MAX;
    for (;;) {
        if (poll(&(struct pollfd){output_fd, POLLIN, 0}, 1, POLL_MS) > 0 &&
            !listen_once(talk, output_fd))
            return true;
        int64_t now_ns = clock_now_ns();
        if (interrupt_signal() && give_up_ns == INT64_MAX) {
            give_up_ns = steering_fd == NO_INPUT
                             ? now_ns
                             : now_ns + TRANSPORT_SILENCE_NS / 3;
            next_word_ns = now_ns;
        }
        if (now_ns >= give_up_ns ||
            (steering_fd != NO_INPUT && talk->heard_ns &&
             now_ns - talk->heard_ns > 2 * TRANSPORT_SILENCE_NS))
            return false;
        if (steering_fd != NO_INPUT && now_ns >= next_word_ns) {
            const char *word = interrupt_signal() ? TRANSPORT_STOP : "\n";
            send(steering_fd, word, strlen(word), MSG_NOSIGNAL | MSG_DONTWAIT);
            next_word_ns = now_ns + 2 * SECOND_NS;
        }
    }
}

/* Returns the program's own wait status. */
static int converse(struct conversation *talk, const struct words *argv,
                    int input_fd, int steering_fd)
{
    int output[2], wait_status = -1;
    if (pipe2(output, O_CLOEXEC) != 0)
        return wait_status;
    pid_t pid = start(argv->items, input_fd, output[1]);
    close(output[1]);
    if (pid > 0 && !follow(talk, output[0], steering_fd))
        kill(pid, SIGTERM);
    close(output[0]);
    if (pid > 0)
        waitpid(pid, &wait_status, 0);
    free(talk->text);
    return wait_status;
}

/* sshd hands a command to the login shell, which may be zsh, csh or fish. So
 * all that one of those could misread is spelt in octal, for sh to decode. */
static char *for_any_shell(const char *script)
{
    char *spelt = memory_new(4 * strlen(script) + 1, 1), *end = spelt;
    for (const unsigned char *at = (const unsigned char *)script; *at; at++) {
        bool is_plain =
            *at < 0x80 && (isalnum(*at) || strchr(" /._=:,@+-", *at));
        end += sprintf(end, is_plain ? "%c" : "\\%03o", *at);
    }
    char *command = text_format("sh -c 'eval \"$(printf \"%s\")\"'", spelt);
    free(spelt);
    return command;
}

static int run_script(const struct transport *transport, const char *script,
                      struct conversation *talk, int input_fd, int steering_fd)
{
    struct words argv = {0};
    words_add_all(&argv, &transport->command);
    if (transport->is_adb)
        words_add(&argv, "shell");
    char *whole = text_format("%s; echo \"@exit $?\"", script);
    char *command = transport->is_adb ? text_copy(whole) : for_any_shell(whole);
    words_add(&argv, "%s", command);
    free(whole);
    free(command);
    talk->status = TRANSPORT_LOST;
    converse(talk, &argv, input_fd, steering_fd);
    words_free(&argv);
    return talk->status;
}

int transport_run(const struct transport *transport, const char *script,
                  bool steered, void (*on_line)(void *context, char *line),
                  void *context)
{
    int ends[2] = {NO_INPUT, NO_INPUT};
    if (steered &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return TRANSPORT_LOST;
    int status =
        run_script(transport, script, &(struct conversation){on_line, context},
                   ends[0], ends[1]);
    for (int i = 0; steered && i < 2; i++)
        close(ends[i]);
    return status;
}

/* Runs a program of the host's: `first`, and then arguments up to a NULL. */
static bool run_here(const struct words *first, const char *const *arguments)
{
    struct words argv = {0};
    if (first)
        words_add_all(&argv, first);
    for (; *arguments; arguments++)
        words_add(&argv, "%s", *arguments);
    bool ok =
        converse(&(struct conversation){0}, &argv, NO_INPUT, NO_INPUT) == 0;
    words_free(&argv);
    return ok;
}

/* Android may have no tar, so the bundle is unpacked here and then pushed. */
static bool push_unpacked(const struct transport *transport, const char *path,
                          const char *destination)
{
    const char *parent = getenv("TMPDIR");
    char *folder = text_format("%s/gcbench-XXXXXX", parent ? parent : "/tmp");
    bool made = mkdtemp(folder) != NULL;
    bool ok = made &&
              run_here(NULL, (const char *[]){"tar", "--force-local", "-xzf",
                                              path, "-C", folder, NULL}) &&
              run_here(&transport->command,
                       (const char *[]){"push", folder, destination, NULL});
    if (made)
        run_here(NULL, (const char *[]){"rm", "-r", folder, NULL});
    free(folder);
    return ok;
}

static bool send_into(const struct transport *transport, const char *path,
                      bool is_bundle, const char *folder, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot read %s", path);
    char *partial = text_format("%s.%d", folder, (int)getpid()),
         *file = text_format("%s/%s", partial, text_file_name(path));
    char *quoted = text_shell_quote(partial),
         *quoted_file = text_shell_quote(file),
         *quoted_folder = text_shell_quote(folder);
    char *script = NULL;
    bool ok = true;
    if (transport->is_adb && is_bundle)
        ok = push_unpacked(transport, path, partial);
    else if (transport->is_adb)
        ok = run_here(&transport->command,
                      (const char *[]){"push", path, file, NULL});
    else if (is_bundle)
        script = text_format("mkdir -p %s && gunzip | tar -xf - -C %s", quoted,
                             quoted);
    else
        script = text_format("mkdir -p %s && cat >%s", quoted, quoted_file);
    text_append(&script, " && ", "chmod -R 755 %s && mv %s %s", quoted, quoted,
                quoted_folder);
    if (!ok)
        text_replace(&script, "false");
    text_append(&script, " || ", "{ rm -rf %s; false; }", quoted);
    ok = run_script(transport, script, &(struct conversation){0},
                    transport->is_adb ? NO_INPUT : fd, NO_INPUT) == 0;
    close(fd);
    free(partial);
    free(file);
    free(quoted);
    free(quoted_file);
    free(quoted_folder);
    free(script);
    return ok || error_set(err,
                           "could not copy %s to the board, for the reason "
                           "above. It needs %s, and room in --target-dir",
                           path,
                           transport->is_adb || !is_bundle ? "a shell"
                                                           : "gunzip and tar");
}

bool transport_send_file(const struct transport *transport, const char *path,
                         const char *folder, struct error *err)
{
    return send_into(transport, path, false, folder, err);
}

bool transport_send_bundle(const struct transport *transport, const char *path,
                           const char *folder, struct error *err)
{
    return send_into(transport, path, true, folder, err);
}
