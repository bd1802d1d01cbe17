/* gcbench check-worker: does a worker keep to the protocol? */
#include "harness/cli/command.h"
#include "harness/cli/outputs.h"
#include "harness/model/machine/machine.h"
#include "harness/process/interrupt.h"
#include "harness/run/checks/conformance.h"
#include "harness/run/worker_runner.h"

/* Not the usual one, so that a worker which ignores the seed is found out. */
#define SEED UINT64_C(4294967311)

static void print_trial(const char *title, enum trial_outcome outcome,
                        const char *remark)
{
    static const char *const words[] = {[TRIAL_PASSED] = "ok",
                                        [TRIAL_DECLINED] = "declined",
                                        [TRIAL_FAILED] = "WRONG"};
    char *plain = text_blank_controls(text_copy(remark));
    printf("%-9s %s%s%s\n", words[outcome], title, plain ? ": " : "",
           plain ? plain : "");
    fflush(stdout);
    free(plain);
}

static int check_worker(struct options *options, struct error *err)
{
    if (options->operands.count == 0) {
        error_set(
            err,
            "this needs a command: gcbench check-worker -- COMMAND [ARG...]");
        return EXIT_USAGE;
    }
    int64_t available_bytes = (int64_t)machine_available_bytes("");
    struct run_settings settings = {.runner = &worker_runner,
                                    .seed = SEED,
                                    .timeout_ns =
                                        GREATER(options->timeout_ns, 0),
                                    .memory_limit_bytes = available_bytes,
                                    .available_bytes = available_bytes,
                                    .jitter = true};
    interrupt_defer();
    bool conforms = conformance_check(
        &(struct conformance){&options->operands, &settings, print_trial});
    if (!interrupt_signal())
        puts(conforms ? "The worker conforms."
                      : "The worker does not conform; docs/protocol.md says "
                        "what is expected.");
    if (!outputs_flush_stdout(err))
        return EXIT_FAILED;
    return conforms ? EXIT_CLEAN : EXIT_FINDING;
}

const struct command command_check_worker = {
    "check-worker",
    TAKES_BASICS | FOR_CHECK_WORKER,
    " -- COMMAND [ARG...]",
    "check that a worker of your own keeps to the protocol, and say what is "
    "wrong",
    "gcbench check-worker -- ./my-worker",
    check_worker};
