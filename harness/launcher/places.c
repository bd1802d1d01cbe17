#include "harness/launcher/places.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "harness/base/text.h"

static unsigned find_port(void)
{
    struct sockaddr_in address = {AF_INET,
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        getsockname(fd, (struct sockaddr *)&address,
                    &(socklen_t){sizeof address}) != 0)
        record_fail("crashed", "cannot find a loopback port for @PORT@: %s",
                    strerror(errno));
    close(fd);
    return ntohs(address.sin_port);
}

/* Its name goes into lines for the shell, so that must need no quotes. */
static char *make_folder(void)
{
    const char *asked = getenv("TMPDIR");
    char *parent = realpath(asked && *asked ? asked : "/tmp", NULL),
         *quoted = text_shell_quote(parent ? parent : "");
    char *folder = text_format("%s/gcbench-XXXXXX",
                               text_equal(parent, quoted) ? parent : "/tmp");
    /* A server may become another user. */
    if (!mkdtemp(folder) || chmod(folder, 0711) != 0)
        record_fail("crashed",
                    "cannot make a folder for @DIR@: %s; set TMPDIR to one "
                    "that can be written",
                    strerror(errno));
    free(parent);
    free(quoted);
    return folder;
}

static char *filled_in(struct job *job, const char *text)
{
    char *filled = NULL;
    for (const char *at; text && (at = strchr(text, '@'));) {
        bool is_port = text_starts_with(at, "@PORT@"),
             is_folder = text_starts_with(at, "@DIR@");
        if (is_port && !job->port)
            job->port = find_port();
        if (is_folder && !job->folder)
            job->folder = make_folder();
        text_append(&filled, "", "%.*s%s", (int)(at - text), text,
                    is_folder ? job->folder
                    : is_port ? ""
                              : "@");
        if (is_port)
            text_append(&filled, "", "%u", job->port);
        text = at + strlen(is_port ? "@PORT@" : is_folder ? "@DIR@" : "@");
    }
    if (text)
        text_append(&filled, "", "%s", text);
    return filled;
}

void places_fill_in(struct job *job)
{
    const char **steps[] = {&job->prepare, &job->conclude, &job->ready,
                            &job->load};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        *steps[i] = filled_in(job, *steps[i]);
    for (char **word = job->command; *word; word++)
        *word = filled_in(job, *word);
    job->names_places = job->folder || job->port;
    if (job->has_own_tmpdir)
        setenv("TMPDIR", filled_in(job, "@DIR@"), 1);
}

char **places_match_files(const struct job *job)
{
    struct words words = {0};
    for (char **word = job->command; *word; word++) {
        glob_t found;
        if (!job->folder || !text_starts_with(*word, job->folder) ||
            glob(*word, GLOB_NOESCAPE, NULL, &found) != 0) {
            words_add(&words, "%s", *word);
            continue;
        }
        words_add_all(&words, &(struct words){found.gl_pathv, found.gl_pathc});
        globfree(&found);
    }
    return words.items;
}

/* A folder is entered only if it is refused for not being empty. A mount point
 * is refused for being busy, even on the same file system. */
static bool remove_tree(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 ||
        unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno == ENOENT)
        return true;
    if (errno != ENOTEMPTY)
        return false;
    fchmodat(parent, name, S_IRWXU, 0);
    DIR *folder = fdopendir(
        openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            remove_tree(dirfd(folder), entry->d_name);
    if (folder)
        closedir(folder);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

void places_remove(const struct job *job)
{
    if (job->folder && !remove_tree(AT_FDCWD, job->folder))
        record_add(
            "doubt\tcode=left-folder\tmessage=%s and others like it were "
            "left, since they hold a mount or another user's files; "
            "undo that in --conclude",
            job->folder);
}

/* The kernel lists listening sockets first. Connecting would disturb a server
 * that takes one client. */
bool places_port_is_listening(const struct job *job)
{
    static const char *const tables[] = {"/proc/net/tcp", "/proc/net/tcp6"};
    bool is_listening = false;
    for (size_t i = 0; job->port && !is_listening && i < COUNT_OF(tables);
         i++) {
        FILE *table = fopen(tables[i], "re");
        char line[256], wanted[8];
        snprintf(wanted, sizeof wanted, ":%04X ", job->port);
        for (int number = 0; table && fgets(line, sizeof line, table) &&
                             (number == 0 || strstr(line, ":0000 0A "));
             number++)
            is_listening |= strstr(line, wanted) != NULL;
        if (table)
            fclose(table);
    }
    return is_listening;
}
