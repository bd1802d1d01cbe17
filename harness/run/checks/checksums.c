#include "harness/run/checks/checksums.h"

#include "harness/base/text.h"
#include "harness/model/match.h"

/* NULL unless the case is ok. */
static const char *checksum_of(const struct bench_case *bench)
{
    return bench->status == STATUS_OK ? bench->forks->checksum : NULL;
}

/* Several settings of one library have one vote between them. */
static size_t count_votes(const struct result *result, const size_t *firsts,
                          size_t index)
{
    json_t *voters = json_object();
    for (size_t i = firsts[index]; i < result->case_count; i++) {
        const struct allocator_record *allocator = &result->cases[i].allocator;
        if (firsts[i] == firsts[index] &&
            text_equal(checksum_of(&result->cases[i]),
                       checksum_of(&result->cases[index])))
            json_object_set_new(
                voters, allocator->digest ? allocator->digest : allocator->name,
                json_true());
    }
    size_t votes = json_object_size(voters);
    json_decref(voters);
    return votes;
}

/* NULL if no checksum has more votes than every other. */
static const char *find_majority(const struct result *result,
                                 const size_t *firsts, size_t first)
{
    const char *leader = NULL;
    size_t most = 0;
    bool is_tied = false;
    for (size_t i = first; i < result->case_count; i++) {
        const char *checksum = checksum_of(&result->cases[i]);
        if (firsts[i] != first || !checksum || text_equal(checksum, leader))
            continue;
        size_t votes = count_votes(result, firsts, i);
        if (votes >= most) {
            is_tied = votes == most;
            most = votes;
            leader = checksum;
        }
    }
    return is_tied ? NULL : leader;
}

static void fail_case(struct bench_case *bench, const char *right,
                      const char *whose)
{
    struct fork *fork = &bench->forks[bench->fork_count - 1];
    free(fork->message);
    if (right)
        fork->message =
            text_format("its checksum is %s, where the same work on %s gave %s",
                        fork->checksum, whose, right);
    else
        fork->message =
            text_format("its checksum, %s, is not that of another allocator; "
                        "either may be at fault, so trust neither",
                        fork->checksum);
    bench->status = fork->status = STATUS_INVALID;
    text_replace(&bench->message, fork->message);
}

static void settle_dispute(struct result *result, const size_t *firsts,
                           size_t first, char *refereed)
{
    const char *right =
        refereed ? refereed : find_majority(result, firsts, first);
    for (size_t i = first; i < result->case_count; i++) {
        const char *checksum = checksum_of(&result->cases[i]);
        if (firsts[i] == first && checksum && !text_equal(checksum, right))
            fail_case(&result->cases[i], right,
                      refereed ? "the reference allocator" : "most allocators");
    }
    free(refereed);
}

void checksums_settle(struct result *result, checksum_referee *referee,
                      void *context)
{
    size_t *firsts = result_first_matches(result, MATCH_THREADS);
    const char **seen = memory_new(result->case_count, sizeof *seen);
    for (size_t i = 0; i < result->case_count; i++) {
        const char *checksum = checksum_of(&result->cases[i]);
        if (checksum && !seen[firsts[i]])
            seen[firsts[i]] = checksum;
        if (checksum && !text_equal(checksum, seen[firsts[i]])) {
            settle_dispute(result, firsts, firsts[i], referee(context, i));
            seen[firsts[i]] = NULL;
        }
    }
    free(seen);
    free(firsts);
}
