#include "harness/cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/text.h"
#include "harness/base/whole_file.h"
#include "harness/process/interrupt.h"
#include "harness/report/formats/format_list.h"

static bool refuse_extension(const char *name, struct error *err)
{
    char *known = NULL;
    for (size_t i = 0; format_list[i]; i++)
        if (format_list[i]->extension)
            text_append(&known, ", ", "%s", format_list[i]->extension);
    error_set(err,
              "cannot tell the format of %s; end it in one of %s, or use "
              "--format and redirect",
              name, known);
    free(known);
    return false;
}

static bool open_stream(struct output *output, struct error *err)
{
    output->fd = open(output->name, O_WRONLY | O_CLOEXEC);
    return output->fd >= 0 || error_errno(err, "cannot write %s", output->name);
}

bool output_open(struct output *output, const char *name,
                 const struct format *fallback, struct error *err)
{
    *output = (struct output){name, format_for_path(name), .fd = -1};
    struct stat info;
    bool exists = stat(name, &info) == 0;
    bool is_stream = exists && !S_ISREG(info.st_mode);
    if (!output->format && !is_stream)
        return refuse_extension(name, err);
    if (!output->format)
        output->format = fallback;
    if (is_stream)
        return open_stream(output, err);
    if (exists ? access(name, W_OK) != 0 : errno != ENOENT)
        return error_errno(err, "cannot write %s", name);

    output->replaced = whole_file_follow_links(name);
    struct whole_file trial;
    if (whole_file_begin(&trial, output->replaced)) {
        whole_file_abandon(&trial);
        whole_file_sweep(output->replaced);
        return true;
    }
    if (!exists)
        return error_errno(err, "cannot write %s", name);
    /* Its folder takes no new file, so it can only be written in place. */
    text_replace(&output->replaced, NULL);
    return open_stream(output, err);
}

/* In pieces that never block, so that Ctrl-C is not lost on a stalled reader.
 */
static bool write_all(int fd, const char *text, size_t bytes)
{
    enum { PATIENCE_MS = 1000 };
    while (bytes > 0) {
        int ready = poll(&(struct pollfd){fd, POLLOUT, 0}, 1, PATIENCE_MS);
        if (ready == 0 && interrupt_signal()) {
            errno = EINTR;
            return false;
        }
        ssize_t written =
            ready > 0 ? write(fd, text, LESSER(bytes, PIPE_BUF)) : 0;
        if (written < 0 && errno != EAGAIN && errno != EINTR)
            return false;
        text += GREATER(written, 0);
        bytes -= (size_t)GREATER(written, 0);
    }
    return true;
}

/* Space is claimed before the old content is touched. */
static bool prepare_in_place(int fd, size_t bytes)
{
    struct stat info;
    if (fd == STDOUT_FILENO || fstat(fd, &info) != 0 || !S_ISREG(info.st_mode))
        return true;
    if (bytes > 0 && fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)bytes) != 0 &&
        errno != EOPNOTSUPP)
        return false;
    return ftruncate(fd, (off_t)bytes) == 0;
}

static bool write_stream(int fd, const struct output *output,
                         const struct result *result, struct report_style style)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *memory = memory_checked(open_memstream(&text, &bytes));
    report_write(memory, output->format, result, style);
    bool ok = fclose(memory) == 0 && prepare_in_place(fd, bytes) &&
              write_all(fd, text, bytes);
    int cause = errno;
    free(text);
    errno = cause;
    return ok;
}

static bool replace_file(const struct output *output,
                         const struct result *result, struct report_style style,
                         bool is_final)
{
    struct whole_file file;
    if (!whole_file_begin(&file, output->replaced))
        return false;
    report_write(file.out, output->format, result, style);
    if (whole_file_commit(&file, is_final))
        return true;

    /* A file that is mounted by itself, as into a container, cannot be renamed
     * over. */
    if (errno != EBUSY || !is_final)
        return false;
    int fd = open(output->replaced, O_WRONLY | O_CLOEXEC);
    bool ok = fd >= 0 && write_stream(fd, output, result, style);
    return fd >= 0 && close(fd) == 0 && ok;
}

bool output_write(struct output *output, const struct result *result,
                  struct report_style style, bool is_final, struct error *err)
{
    if (output->replaced) {
        output->delivered = replace_file(output, result, style, is_final);
    } else {
        output->delivered = write_stream(output->fd, output, result, style);
        if (output->delivered && output->fd != STDOUT_FILENO) {
            output->delivered = close(output->fd) == 0;
            output->fd = -1;
        }
    }
    return output->delivered ||
           error_errno(err, "cannot write %s", output->name);
}

void output_close(struct output *output)
{
    if (output->fd >= 0)
        close(output->fd);
    free(output->replaced);
}
