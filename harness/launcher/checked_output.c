#include "harness/launcher/checked_output.h"

#include <string.h>
#include <unistd.h>

#include "harness/base/fingerprint.h"
#include "harness/base/record.h"

void checked_output_divert(const struct job *job)
{
    if (job->checked_output)
        dup2(fileno(job->checked_output), STDOUT_FILENO);
}

void checked_output_send(const struct job *job)
{
    static struct brief first;
    if (!job->checked_output)
        return;
    int fd = fileno(job->checked_output);
    struct brief path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    struct brief digest = digest_of_file(path.text);
    if (ftruncate(fd, 0) != 0 || lseek(fd, 0, SEEK_SET) != 0 || !*digest.text)
        record_add(
            "fail\tstatus=invalid\tmessage=its output could not be read back");
    if (!*first.text) {
        first = digest;
        record_add("fork\tchecksum=%s", digest.text);
    } else if (!job->load && strcmp(first.text, digest.text) != 0) {
        record_add("fail\tstatus=invalid\tmessage=its output differs from one "
                   "run to the next");
    }
}
