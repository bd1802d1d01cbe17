/* The one rule for what a result or a message must not show: a URL's password,
 * the value of a variable, option or header whose name suggests a secret, and
 * that of any env= which no allocator reads. Each gives way to "hidden-N",
 * where N counts the different values that its name has had, and says nothing
 * else of them. */
#ifndef GCBENCH_MODEL_SECRETS_H
#define GCBENCH_MODEL_SECRETS_H

#include <jansson.h>

#include "harness/base/text.h"

struct secrets {
    struct words hidden; /* NAME=VALUE, in order of appearance. */
    struct words echoes; /* Values that a message may repeat. */
    char *pasted_name;   /* One that came with a placeholder for its value. */
};

/* Those of gcbench's own arguments and environment. */
struct secrets *secrets_of_process(void);
void secrets_learn(struct secrets *secrets, char *const *arguments,
                   char *const *environment);
void secrets_release(struct secrets *secrets);

/* These return a copy that may be shown, which the caller frees: of one
 * argument, such as a SPEC; of a shell's command line; of the NAME=VALUE after
 * env=; and of a list of arguments, as a command line. */
char *secrets_hide_word(struct secrets *secrets, const char *word);
char *secrets_hide_line(struct secrets *secrets, const char *line);
char *secrets_hide_variable(struct secrets *secrets, const char *assignment);
char *secrets_hide_words(struct secrets *secrets, const struct words *words);

/* Also removes the values met so far from wherever `*message`, which may be
 * NULL, repeats them. */
void secrets_scrub(struct secrets *secrets, char **message);

/* For a saved result, whose writer may have hidden less. */
void secrets_hide_in_result(json_t *result);

bool secrets_has_placeholder(const char *text);

#endif
